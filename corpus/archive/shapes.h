#pragma once

unsigned area(void);
unsigned side(void);
unsigned margin(void);

// Defined only by a member that nothing requires, so it stays null.
__attribute__((weak)) unsigned volume(void);
