#!/usr/bin/env bash
# The GitHub Action's work: records $INPUT_COMMAND, reports on it and exits with its status.
# The build runs exactly once whatever else fails, which is why there is no `set -e`.
set -o pipefail
# shellcheck source=action/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

bash_arguments=(--noprofile --norc -eo pipefail -c "$INPUT_COMMAND")

build_unrecorded() {
  warn "$1, so the build runs without it"
  exec bash "${bash_arguments[@]}"
}

# A status cannot tell a build that failed from one that never started, so the build starts through
# a script that leaves a mark. Only the first to make the mark may run the build.
write_starter() {
  {
    echo "#!$BASH"
    # shellcheck disable=SC2016 # It is the starter that expands these.
    echo 'set -C; : >"$0.started" || exit; set +C; exec bash "$@"'
  } >"$starter" && chmod +x "$starter"
}

# A build that cleared away the mark has cleared away the starter too.
claim_start() {
  [ -e "$starter" ] || return
  (set -C && : >"$starter.started") 2>/dev/null || [ ! -e "$starter.started" ]
}

share() {
  case ${INPUT_REDACT:-strict} in
    false) mv "$raw" "$recording" ;;
    true) "$buildprof" redact "$raw" -o "$recording" ;;
    strict) "$buildprof" redact "$raw" -o "$recording" --strict ;;
    *)
      warn "takes strict, true or false for \`redact\`, and has used strict"
      "$buildprof" redact "$raw" -o "$recording" --strict
      ;;
  esac
}

if [ -z "$INPUT_COMMAND" ]; then
  echo "::error::buildprof needs a \`command\` to record, or the artifacts to \`merge\`"
  exit 1
fi
[[ $OSTYPE == linux* ]] || build_unrecorded "records only on Linux"
find_buildprof || build_unrecorded "could not be installed"
folder=$(mktemp -d "$RUNNER_TEMP/buildprof.XXXXXX") || build_unrecorded "has no temporary folder"
raw=$folder/raw
starter=$folder/bash
write_starter || build_unrecorded "cannot write to its temporary folder"

read -rd '' -a flags <<<"$INPUT_FLAGS"
# A runner may be shared, so nothing is kept on it.
"$buildprof" --no-open --no-history -o "$raw" "${flags[@]}" -- "$starter" "${bash_arguments[@]}"
status=$?
if claim_start; then
  rm -rf "$raw"
  build_unrecorded "could not record (status $status)"
fi

name_artifact build
recording=$folder/$artifact
if [ -s "$raw" ] && share; then
  outcome=succeeded
  [ "$status" = 0 ] || outcome="failed with status $status"
  publish "$recording" "$outcome"
else
  warn "has no recording to upload"
fi
# A later step may upload or cache the whole temporary folder.
rm -f "$raw"
exit "$status"
