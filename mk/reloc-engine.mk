# Compressed debug sections.
DRIVER_LIBS += -lz -lzstd
