#!/usr/bin/env bash
# The GitHub Action's work: records $INPUT_COMMAND, reports on it and exits with its status.
set -euo pipefail

buildprof=${INPUT_BUILDPROF:-}
if [ -z "$buildprof" ]; then
  root=$RUNNER_TEMP/buildprof-install
  buildprof=$root/bin/buildprof
  # From the action's own folder, so that the project's toolchain and Cargo settings do not apply.
  [ -x "$buildprof" ] || (
    cd "$GITHUB_ACTION_PATH"
    cargo install --quiet --locked --path recorder --root "$root" --target-dir "$root/target"
  )
fi

name=${INPUT_NAME:-build}
folder=$(mktemp -d "$RUNNER_TEMP/buildprof.XXXXXX")
raw=$folder/raw
recording=$folder/$name.buildprof
read -ra flags <<<"${INPUT_FLAGS:-}"

status=0
"$buildprof" --no-open -o "$raw" "${flags[@]}" -- \
  bash --noprofile --norc -eo pipefail -c "$INPUT_COMMAND" || status=$?

share() {
  if [ "${INPUT_REDACT:-true}" = false ]; then
    mv "$raw" "$recording"
  else
    "$buildprof" redact "$raw" -o "$recording"
  fi
}

summarize() {
  local outcome=succeeded
  [ "$status" = 0 ] || outcome="failed with status $status"
  printf '### buildprof: %s %s\n\n' "$name" "$outcome"
  # Indented as code, which nothing that the build's commands contain can end.
  NO_COLOR=1 COLUMNS=120 "$buildprof" report "$recording" | sed 's/^/    /' || return
  printf '\nTo explore it, download the artifact and run: buildprof open %q\n' "$name.buildprof"
}

# Trouble from here on must not change the job's result.
if [ -s "$raw" ] && share; then
  echo "recording=$recording" >>"$GITHUB_OUTPUT"
  summarize >>"$GITHUB_STEP_SUMMARY" || echo "::warning::buildprof could not write its report"
else
  echo "::warning::buildprof has no recording to upload"
fi
exit "$status"
