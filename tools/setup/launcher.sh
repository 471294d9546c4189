# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# What vtile-vm and vtile-host share. Each defines usage(), and own_option() if it has options.

. "$(dirname "${BASH_SOURCE[0]}")/common.sh"

device_properties=
module_parameters=
command=()

# own_option NAME VALUE: take one of the launcher's own options, or fail.
own_option() {
	return 1
}

# append_settings VARIABLE OPTION LIST
append_settings() {
	local pair='[a-z][a-z0-9_-]*=[^,]+'

	[[ $3 =~ ^$pair(,$pair)*$ ]] || die "$2 takes KEY=VALUE,..., not '$3'"
	printf -v "$1" %s "${!1:+${!1},}$3"
}

# Sets device_properties and module_parameters to KEY=VALUE,... and command to the rest.
parse_arguments() {
	while (($#)); do
		case $1 in
		-h | --help) usage && exit ;;
		--) shift && break ;;
		--*=*) set -- "${1%%=*}" "${1#*=}" "${@:2}" && continue ;;
		-d) append_settings device_properties -d "${2-}" ;;
		-m) append_settings module_parameters -m "${2-}" ;;
		-*) own_option "$1" "${2-}" || die "unknown option '$1'; try --help" ;;
		*) break ;;
		esac
		shift 2
	done
	command=("$@")
}

# enter_root ARGUMENT...: start the launcher again in the root, unless it is there.
enter_root() {
	[[ ${VTILE_ENV-} ]] || exec "$VTILE_SOURCE/tools/vtile-env" "$(realpath "$0")" "$@"
}

# build MAKE-TARGET...: rebuild what is stale, leaving standard input and output to the command.
build() {
	[[ ! ${VTILE_NO_BUILD-} ]] || return 0
	MAKEFLAGS='' make --silent -C "$VTILE_SOURCE" "$@" </dev/null >&2 || die "the build failed"
}
