# shellcheck shell=bash
# Command-line options for scripts, with nothing evaluated.
#
# A script opens with a comment, then one `name=default  # Help.` line per option, then `parse_options "$@"`.
# That same text is its help, and the only list of what it accepts.

script_head() { sed -n '2,/^parse_options /p' "$0"; }

print_help() {
  local line name
  script_head | sed -n '/^#/!q; /shellcheck/d; s/^# \{0,1\}//p'
  printf '\nOptions:\n'
  while IFS= read -r line; do
    name=${line%%=*}
    printf '  --%-14s %s%s\n' "${name//_/-}" "${line#*  # }" "${!name:+ (default: ${!name})}"
  done < <(script_head | grep -E '^[a-z0-9_]+=.*  # ')
}

usage_error() {
  echo "ERROR (${0##*/}) $*; see --help" >&2
  exit 1
}

# parse_options [--forward] ARGUMENT...: take `--name value` and `--name=value`.
# With --forward, options that the script lacks go to the array `forwarded`, for the experiment script.
parse_options() {
  local forward=false word name value known
  forwarded=()
  if [[ ${1:-} == --forward ]]; then forward=true && shift; fi
  known=$(script_head)
  for word in "$@"; do
    if [[ $word == -h || $word == --help ]]; then print_help && exit 0; fi
  done
  while (($#)); do
    word=$1 && shift
    [[ $word =~ ^--([a-z][a-z0-9_-]*)(=(.*))?$ ]] || usage_error "expected an option, found '$word'"
    name=${BASH_REMATCH[1]//-/_} value=${BASH_REMATCH[3]}
    if [[ -z ${BASH_REMATCH[2]} ]]; then
      (($#)) || usage_error "$word needs a value"
      value=$1 && shift
    fi
    if grep -qE "^$name=.*  # " <<<"$known"; then
      [[ ! ${!name} =~ ^(true|false)$ || $value =~ ^(true|false)$ ]] || usage_error "${word%%=*} takes true or false"
      printf -v "$name" %s "$value"
    elif $forward; then
      forwarded+=("--$name=$value")
    else
      usage_error "unknown option ${word%%=*}"
    fi
  done
}

# require NAME...: these options have no default.
require() {
  local name
  for name in "$@"; do
    [[ -n ${!name} ]] || usage_error "--${name//_/-} is required"
  done
}
