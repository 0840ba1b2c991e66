# shellcheck shell=bash
# Puts the tools, the launchers and the experiment scripts on the PATH. A copy outside the checkout uses the installed ones.
utils=$(dirname "${BASH_SOURCE[0]}")/../../utils
[[ -f $utils/common.sh ]] || utils=$(lidtools --utils)
# shellcheck source=utils/common.sh
. "$utils/common.sh"
