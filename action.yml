name: buildprof
description: Record a build, upload the recording and write its report to the job summary.

inputs:
  command:
    description: The build to record, as a Bash script.
    required: true
  working-directory:
    description: Where to run it.
    default: .
  name:
    description: The name of the artifact, and of the recording in it. Unique within a run.
    default: build
  flags:
    description: More flags for recording, such as --compiler-traces.
    default: ""
  redact:
    description: Whether to pass the recording through `buildprof redact` before it is shared.
    default: "true"
  buildprof:
    description: The path of a buildprof binary. Without one, it is built from this action's source.
    default: ""

outputs:
  recording:
    description: The path of the recording.
    value: ${{ steps.record.outputs.recording }}

runs:
  using: composite
  steps:
    - id: record
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        INPUT_COMMAND: ${{ inputs.command }}
        INPUT_NAME: ${{ inputs.name }}
        INPUT_FLAGS: ${{ inputs.flags }}
        INPUT_REDACT: ${{ inputs.redact }}
        INPUT_BUILDPROF: ${{ inputs.buildprof }}
      run: bash "$GITHUB_ACTION_PATH/action/record.sh"
    - if: always() && steps.record.outputs.recording != ''
      uses: actions/upload-artifact@v4
      with:
        name: ${{ inputs.name }}.buildprof
        path: ${{ steps.record.outputs.recording }}
        compression-level: 0
