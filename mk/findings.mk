# Lets the driver link while driver/link is incomplete.
DRIVER_LIBS += mk/findings.ld
