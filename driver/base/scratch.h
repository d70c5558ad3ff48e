// Private temporary folders. All lie in one tree, which a separate process removes once the driver
// has gone, even by kill -9.
#pragma once

// Puts the tree in memory, which spares each of many small links the file system's work, unless
// TMPDIR is set or there is little room. Call it before scratch_make.
void scratch_prefer_memory(void);

// Makes a new empty folder and returns its path, for the caller to free; NULL with the error set.
// The first call must come before any thread starts. Remove a large folder early with dir_remove.
char *scratch_make(void);

// Removes the whole tree now. The command's last act.
void scratch_finish(void);
