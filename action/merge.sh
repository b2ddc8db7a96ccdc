#!/usr/bin/env bash
# Merges the recordings that were downloaded to $DOWNLOADS, and reports on the whole workflow.
# shellcheck source=action/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

name_artifact pipeline
mapfile -d '' stages < <(find "$DOWNLOADS" -type f -name '*.buildprof' -print0 2>/dev/null)
if [ ${#stages[@]} = 0 ]; then
  warn "found no recordings to merge"
elif find_buildprof && folder=$(mktemp -d "$RUNNER_TEMP/buildprof.XXXXXX") &&
  "$buildprof" merge "${stages[@]}" -o "$folder/$artifact"; then
  publish "$folder/$artifact" "as a whole"
else
  warn "could not merge the recordings"
fi
