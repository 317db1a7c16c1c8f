# Builds the library, and installs it with its header and a pkg-config file, on Linux or macOS.
#
#     make -C hosts/c
#     make -C hosts/c install PREFIX=/usr/local [LIBDIR=FOLDER] [DESTDIR=STAGING_FOLDER]

PREFIX ?= /usr/local
LIBDIR ?= $(PREFIX)/lib
INCLUDEDIR ?= $(PREFIX)/include
CARGO ?= cargo
CARGO_TARGET_DIR ?= ../../target

built := $(CARGO_TARGET_DIR)/release
version := $(shell sed -n 's/^version = "\(.*\)"/\1/p' ../../Cargo.toml)

# `loaded` is the name that build.rs gives the shared library.
ifeq ($(shell uname -s),Darwin)
linked := libpdfbound.dylib
loaded := libpdfbound.dylib
system_libraries := -liconv
else
linked := libpdfbound.so
loaded := libpdfbound.so.0
system_libraries := -lpthread -ldl -lm
endif

.PHONY: all install

all:
	$(CARGO) build --locked --release --target-dir "$(CARGO_TARGET_DIR)"

# It does not build, since the user who may install often has no cargo.
install:
	@test -f "$(built)/$(linked)" || { echo "build the library first: make -C hosts/c" >&2; exit 1; }
	install -d "$(DESTDIR)$(INCLUDEDIR)" "$(DESTDIR)$(LIBDIR)/pkgconfig"
	install -m 644 include/pdfbound.h "$(DESTDIR)$(INCLUDEDIR)"
	install -m 644 "$(built)/libpdfbound.a" "$(DESTDIR)$(LIBDIR)"
	install -m 755 "$(built)/$(linked)" "$(DESTDIR)$(LIBDIR)/$(loaded)"
	test $(linked) = $(loaded) || ln -sf $(loaded) "$(DESTDIR)$(LIBDIR)/$(linked)"
	sed -e 's|@PREFIX@|$(PREFIX)|' -e 's|@LIBDIR@|$(LIBDIR)|' -e 's|@INCLUDEDIR@|$(INCLUDEDIR)|' \
	    -e 's|@VERSION@|$(version)|' -e 's|@SYSTEM_LIBRARIES@|$(system_libraries)|' \
	    pdfbound.pc.in >"$(DESTDIR)$(LIBDIR)/pkgconfig/pdfbound.pc"
	chmod 644 "$(DESTDIR)$(LIBDIR)/pkgconfig/pdfbound.pc"
