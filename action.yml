name: buildprof
description: Record a build, upload the recording and write its report to the job summary.

inputs:
  command:
    description: The build to record, as a Bash script.
    default: ""
  merge:
    description: >-
      In place of a command, a pattern for the names of this run's recordings, such as
      `*.buildprof`. They are put on one clock, and reported as a pipeline.
    default: ""
  baseline:
    description: >-
      An earlier recording to compare with, or a folder of them, from the working directory.
    default: ""
  working-directory:
    description: Where to run it.
    default: .
  name:
    description: >-
      The name of the artifact, and of the recording in it. Unique within a run. A character that
      GitHub refuses there, such as a slash, becomes a dash. It is `build` or `pipeline` if left out.
    default: ""
  flags:
    description: More flags for recording, such as --compiler-traces.
    default: ""
  redact:
    description: >-
      How to redact the recording before it is shared: `strict` keeps only what is known to be
      harmless, `true` replaces what looks private, and `false` changes nothing.
    default: strict
  buildprof:
    description: The path of a buildprof binary. Without one, it is built from this action's source.
    default: ""

outputs:
  recording:
    description: The path of the recording.
    value: ${{ steps.record.outputs.recording }}
  artifact:
    description: The name of the artifact.
    value: ${{ steps.record.outputs.artifact }}

runs:
  using: composite
  steps:
    - if: inputs.merge != ''
      continue-on-error: true
      uses: actions/download-artifact@v8
      with:
        pattern: ${{ inputs.merge }}
        path: ${{ runner.temp }}/buildprof-stages
        merge-multiple: true
    - id: record
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        INPUT_COMMAND: ${{ inputs.command }}
        INPUT_NAME: ${{ inputs.name }}
        INPUT_FLAGS: ${{ inputs.flags }}
        INPUT_REDACT: ${{ inputs.redact }}
        INPUT_BUILDPROF: ${{ inputs.buildprof }}
        INPUT_BASELINE: ${{ inputs.baseline }}
        DOWNLOADS: ${{ runner.temp }}/buildprof-stages
        SCRIPT: ${{ inputs.merge != '' && 'merge.sh' || 'record.sh' }}
      run: bash "$GITHUB_ACTION_PATH/action/$SCRIPT"
    - id: upload
      if: always() && steps.record.outputs.recording != ''
      continue-on-error: true
      uses: actions/upload-artifact@v7
      with:
        name: ${{ steps.record.outputs.artifact }}
        path: ${{ steps.record.outputs.recording }}
        compression-level: 0
        # The name may start with a dot.
        include-hidden-files: true
    - if: always() && steps.upload.outcome == 'failure'
      shell: bash
      run: echo "::warning::buildprof could not upload its recording"
