# config/packaging/build defines espalier_version, slurm_version and slurm_source.
Name:           slurm-espalier
Version:        %{espalier_version}
# The release rises with Slurm's version, so that a rebuild is an upgrade.
Release:        1.slurm%{slurm_version}%{?dist}
Summary:        Switch-tree placement, core pools and memory limits for Slurm
License:        GPL-2.0-or-later
Source0:        %{name}-%{version}.tar.gz

BuildRequires:  gcc-c++ meson scdoc
BuildRequires:  pkgconfig(fmt) pkgconfig(yaml-cpp) pkgconfig(hwloc) pkgconfig(libcgroup)
BuildRequires:  cli11-devel expected-devel json-devel
BuildRequires:  slurm-devel = %{slurm_version}
Requires:       slurm = %{slurm_version}
Requires:       gzip

%description
Plugins for an unmodified Slurm that decide where a job runs, and hold it to
what it was given. They stay unused until slurm.conf names them;
"espalier setup" prints the lines.

%prep
%setup -q

%build
# Slurm's commands load the plugins too and lack some of their symbols, so no "-z now".
export CFLAGS="%{optflags}" CXXFLAGS="%{optflags}" LDFLAGS="-Wl,-z,relro -Wl,-z,lazy"
meson setup build --prefix=%{_prefix} --libdir=%{_lib} --buildtype=plain \
    -Dtests=disabled -Dslurm_source=%{slurm_source}
meson compile -C build

%install
meson install -C build --destdir %{buildroot}

%files
%license COPYING
%doc README.md docs/*.md docs/*.svg config/espalier.yaml config/examples
%{_bindir}/espalier
%{_bindir}/espalier-rsh
%{_libdir}/espalier/
%{_libdir}/libespalier-*.so*
%{_libdir}/pkgconfig/espalier-*.pc
%{_includedir}/espalier/
%{_datadir}/bash-completion/completions/espalier
%{_mandir}/man?/espalier*
