# Installing and packaging. lvdrive finds its shim and corpus from its own place, so an installed
# tree can be moved as a whole.

PREFIX ?= /usr/local
TO = $(DESTDIR)$(PREFIX)

# Lets LD_PRELOAD=liblvshim.so work by its bare name.
REFRESH_LOADER = $(if $(DESTDIR),,if [ "$$(id -u)" = 0 ]; then /sbin/ldconfig; fi)

.PHONY: install uninstall deb
install: all corpus-attempt $(BUILD)/lvdrive.1
	install -D -m 755 -t "$(TO)/bin" $(BUILD)/lvdrive
	install -D -m 644 -t "$(TO)/lib" $(BUILD)/liblvshim.so
	install -D -m 644 -t "$(TO)/share/man/man1" $(BUILD)/lvdrive.1
	install -D -m 644 -t "$(TO)/share/man/man7" packaging/liblvshim.7
	install -D -m 644 packaging/lvdrive.bash "$(TO)/share/bash-completion/completions/lvdrive"
	rm -rf "$(TO)/share/lvdrive" "$(TO)/share/doc/lvdrive"
	install -d "$(TO)/share/lvdrive" "$(TO)/share/doc/lvdrive"
	cp -R $(SAMPLES) "$(TO)/share/lvdrive"
	cp -R README.md LICENSE docs "$(TO)/share/doc/lvdrive"
	chmod -R u=rwX,go=rX "$(TO)/share/lvdrive" "$(TO)/share/doc/lvdrive"
	$(REFRESH_LOADER)

uninstall:
	rm -f "$(TO)/bin/lvdrive" "$(TO)/lib/liblvshim.so" "$(TO)/share/man/man1/lvdrive.1" \
		"$(TO)/share/man/man7/liblvshim.7" "$(TO)/share/bash-completion/completions/lvdrive"
	rm -rf "$(TO)/share/lvdrive" "$(TO)/share/doc/lvdrive"
	$(REFRESH_LOADER)

deb:
	tools/deps build demo deb
	rm -rf $(BUILD)/deb
	$(MAKE) install PREFIX=/usr DESTDIR="$(abspath $(BUILD))/deb/debian/lvdrive"
	packaging/make-deb $(BUILD)/deb $(VERSION)

$(BUILD)/lvdrive.1: packaging/make-man packaging/lvdrive.1.in $(BUILD)/lvdrive
	packaging/make-man $(BUILD)/lvdrive >$@
