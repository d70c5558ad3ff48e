# `make bench` runs every program in tools/bench; `make bench B=name` runs one.

.PHONY: bench
bench:
	tools/deps build demo test bench
	$(MAKE) -j$(JOBS) all fixtures
	set -e; for bench in $(wildcard tools/bench/$(B)*); do $$bench; done
