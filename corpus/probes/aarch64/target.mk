aarch64.cc := clang --target=aarch64-linux-gnu $(PROBE_CFLAGS)
aarch64.as := aarch64-linux-gnu-as
