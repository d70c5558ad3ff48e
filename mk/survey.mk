# The demonstration, and the variants of fake linkers that the survey's tests use.

.PHONY: demo
demo:
	tools/deps build demo
	$(MAKE) -s -j$(JOBS) all corpus-host
	tools/demo

fixtures: $(FIXTURES)/fakes/ending-static

$(FIXTURES)/fakes/ending-static: tests/fakes/ending.c
	@mkdir -p $(@D)
	$(CC) $(LANGUAGE_FLAGS) $(WARNINGS) -O0 -g -static -o $@ $< -pthread

fixtures: $(FIXTURES)/fakes/full-disk.so

$(FIXTURES)/fakes/full-disk.so: tests/preload/full_disk.c
	@mkdir -p $(@D)
	$(CC) $(LANGUAGE_FLAGS) $(WARNINGS) -shared -fPIC -o $@ $<
