Name:           libqbid
Version:        1.1.0
Release:        1%{?dist}
Summary:        Run-time forecasts, bidding and queue planning for batch schedulers
License:        MIT
Source0:        libqbid-%{version}.tar.gz

BuildRequires:  gcc meson doxygen python3 python3-cffi libcsv-devel
BuildRequires:  pkgconfig(check) pkgconfig(glib-2.0) pkgconfig(jansson)
BuildRequires:  pkgconfig(libpcre2-8) pkgconfig(libxml-2.0) pkgconfig(lua)
BuildRequires:  pkgconfig(libarchive) pkgconfig(zlib)

%description
libqbid learns how long each user's jobs really run, bids for resources, picks
among offers and plans the queue. The host owns the event loop and the clock.

%package devel
Summary:        Headers and manual for libqbid
Requires:       %{name}%{?_isa} = %{version}-%{release}

%description devel
What a program needs to link libqbid.

%package -n qbid
Summary:        Run libqbid on a cluster's accounting log
Requires:       %{name}%{?_isa} = %{version}-%{release}

%description -n qbid
Forecasts, markets and replays of the queue from one command.

%package -n qbid-slurm
Summary:        Shorter waits on a Slurm cluster
Requires:       qbid%{?_isa} = %{version}-%{release}

%description -n qbid-slurm
A service beside the controller that backfills by forecasts, and an optional
submit hook.

%package -n python3-qbid
Summary:        Python package for libqbid
Requires:       %{name}%{?_isa} = %{version}-%{release}
Requires:       python3-cffi python3-numpy

%description -n python3-qbid
Forecasts, replays and market experiments from Python, with columns for pandas.

%prep
%setup -q

%build
%{?set_build_flags}
meson setup build --buildtype=plain --prefix=%{_prefix} --libdir=%{_libdir} \
    -Ddefault_library=shared -Dslurm=enabled -Dpython=enabled -Dtests=enabled
ninja -C build

%check
meson test -C build --suite unit

%install
meson install -C build --no-rebuild --destdir %{buildroot}

%files
%license LICENSE
%{_libdir}/libqbid.so.1*

%files devel
%{_includedir}/qbid/
%{_libdir}/libqbid.so
%{_libdir}/cmake/qbid/
%{_libdir}/pkgconfig/qbid.pc
%{_mandir}/man3/*qbid*

%files -n qbid
%{_bindir}/qbid
%{_datadir}/bash-completion/completions/qbid
%{_datadir}/doc/qbid/
%{_datadir}/qbid/
%exclude %{_datadir}/qbid/slurm/
%{_mandir}/man1/qbid.1*

# The service takes over where release 1.0 was set up.
%triggerpostun -n qbid-slurm -- qbid-slurm < 1.1
if [ -e %{_sysconfdir}/slurm/qbid.conf ]; then
    systemctl daemon-reload && systemctl enable --now qbid-slurm.service || :
fi

%preun -n qbid-slurm
if [ "$1" = 0 ]; then
    systemctl disable --now qbid-slurm.service || :
fi

%postun -n qbid-slurm
if [ "$1" != 0 ]; then
    systemctl daemon-reload && systemctl try-restart qbid-slurm.service || :
fi

%files -n qbid-slurm
%{_prefix}/lib/systemd/system/qbid-slurm.service
%{_libdir}/qbid/
%{_datadir}/qbid/slurm/

%files -n python3-qbid
%{_prefix}/lib*/python3*/*-packages/qbid/

%changelog
* Thu Dec 31 2026 The libqbid authors - 1.1.0-1
- Clusters with nodes, the Slurm service, and the Python package.

* Thu Dec 31 2026 The libqbid authors - 1.0.0-1
- First release.
