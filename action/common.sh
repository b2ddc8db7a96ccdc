# shellcheck shell=bash
# What the GitHub Action's scripts share. Nothing here may fail a job.

warn() {
  echo "::warning::buildprof $1"
}

find_buildprof() {
  buildprof=$INPUT_BUILDPROF
  [ -z "$buildprof" ] || return 0
  local root=$RUNNER_TEMP/buildprof-install
  buildprof=$root/bin/buildprof
  # From the action's own folder, so that the project's toolchain and Cargo settings do not apply.
  [ -x "$buildprof" ] || (
    cd "$GITHUB_ACTION_PATH" &&
      cargo install --quiet --locked --path recorder --root "$root" --target-dir "$root/target"
  ) </dev/null
}

# GitHub refuses these in an artifact's name, or reads them as a pattern in its path.
name_artifact() {
  name=${INPUT_NAME:-$1}
  artifact=${name//[][[:cntrl:]\/\\:\"<>|*?]/-}
  artifact=${artifact:0:200}.buildprof
}

compare_with_baseline() {
  local files=("$INPUT_BASELINE")
  [ ! -d "$INPUT_BASELINE" ] || mapfile -d '' files < <(find "$INPUT_BASELINE" -type f -print0)
  [ -f "${files[0]}" ] && "$buildprof" diff "$1" --markdown --baseline "${files[@]}"
}

# Takes the recording, and the words for how its build ended.
publish() {
  printf 'recording=%s\nartifact=%s\n' "$1" "$artifact" >>"$GITHUB_OUTPUT"
  local comparison=
  if [ -n "$INPUT_BASELINE" ] && ! comparison=$(compare_with_baseline "$1"); then
    warn "has no baseline that it can read, so nothing is compared"
  fi
  {
    printf '### buildprof: %s %s\n\n' "${name//[[:cntrl:]]/ }" "$2" &&
      { [ -z "$comparison" ] || printf '%s\n\n---\n\n' "$comparison"; } &&
      "$buildprof" report "$1" --markdown &&
      printf '\nTo explore it, download the artifact and run: buildprof open %q\n' "$artifact.zip"
  } >>"$GITHUB_STEP_SUMMARY" || warn "could not write its report"
}
