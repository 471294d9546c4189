# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# Makes the Debian root and keeps its packages up to date. Runs on the host.

debian_keyring=/usr/share/keyrings/debian-archive-keyring.gpg

install_host_packages() {
	local missing=() sudo=()

	command -v bwrap >/dev/null || missing+=(bubblewrap)
	if [[ ! -d $root ]]; then
		command -v mmdebstrap >/dev/null || missing+=(mmdebstrap)
		[[ -e $debian_keyring ]] || missing+=(debian-archive-keyring)
		((EUID == 0)) || command -v newuidmap >/dev/null || missing+=(uidmap)
	fi
	((${#missing[@]})) || return 0

	((EUID == 0)) || sudo=(sudo)
	if ! type apt-get "${sudo[@]}" &>/dev/null; then
		die "install these packages, then try again: ${missing[*]}"
	fi
	echo "vtile: installing ${missing[*]} on the host" >&2
	# One unreachable third-party source must not stop the installation.
	"${sudo[@]}" apt-get -qq update >&2 || true
	"${sudo[@]}" apt-get -qq install "${missing[@]}" </dev/null >&2 ||
		die "install these packages, then try again: ${missing[*]}"
}

check_namespaces() {
	local restriction=kernel.apparmor_restrict_unprivileged_userns error

	error=$(bwrap --ro-bind / / --unshare-pid --proc /proc true 2>&1) && return
	if grep -qs 1 "/proc/sys/${restriction/.//}"; then
		die "AppArmor denies user namespaces to bubblewrap ($error). Run as root, give" \
			"bwrap an AppArmor profile with 'userns,', or: sudo sysctl $restriction=0"
	fi
	die "bubblewrap cannot make namespaces here: $error"
}

# Going through tar leaves every file owned by the user, who can then update and delete the root.
bootstrap() {
	rm -rf "$root.new"
	mkdir "$root.new"
	mmdebstrap --variant=apt --include=fakeroot --format=tar --keyring="$debian_keyring" \
		--aptopt='APT::Install-Recommends "false"' --aptopt='APT::Sandbox::User "root"' \
		--aptopt='Acquire::Retries "3"' --dpkgopt=force-unsafe-io \
		--dpkgopt='path-exclude=/usr/share/man/*' \
		--dpkgopt='path-exclude=/usr/share/locale/*' "$suite" - |
		tar -x -C "$root.new" --no-same-owner --exclude='./dev/*'
	mv "$root.new" "$root"
}

# Runs a command as the root's administrator, with the root writable.
administer() {
	local user=() fakeroot=()

	if ((EUID)); then
		user=(--unshare-user --uid 0 --gid 0 --setenv FAKEROOTDONTTRYCHOWN 1)
		fakeroot=(fakeroot)
	fi
	bwrap --bind "$root" / --dev /dev --unshare-pid --proc /proc --tmpfs /tmp --chdir /tmp \
		--ro-bind-try /etc/resolv.conf /etc/resolv.conf --ro-bind-try /etc/hosts /etc/hosts \
		--ro-bind "$VTILE_SOURCE/tools/setup" /mnt --die-with-parent "${user[@]}" \
		--setenv PATH /usr/sbin:/usr/bin --setenv LC_ALL C.UTF-8 --setenv HOME /root \
		--unsetenv TMPDIR "${fakeroot[@]}" "$@"
}

provision() {
	[[ ! -e $1 ]] || return 0
	local -x http_proxy=${http_proxy:-$(apt-config dump --format %v Acquire::http::Proxy 2>/dev/null)}

	[[ -d $root ]] || step bootstrap "making a Debian root, about 1 minute" bootstrap
	step packages "installing packages in the root, up to 4 minutes" administer /mnt/provision
	touch "$1"
}

# Packages are only ever added, so checkouts with different lists share one root.
ensure_root() {
	local stamp
	stamp=$root/.provisioned-$(cat "$VTILE_SOURCE"/tools/setup/{packages,provision} | digest)

	[[ ! -e $stamp ]] || return 0
	install_host_packages
	check_namespaces
	locked "$root.lock" provision "$stamp"
}
