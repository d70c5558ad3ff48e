#include "findings/unwind.h"

#include <fcntl.h>
#include <gelf.h>
#include <inttypes.h>
#include <libunwind-ptrace.h>
#include <stdio.h>
#include <unistd.h>

#include "base/memory.h"

void unwind_thread(pid_t thread, Unwound *unwound) {
    unw_addr_space_t space = unw_create_addr_space(&_UPT_accessors, 0);
    void *target = _UPT_create(thread);
    unw_cursor_t cursor;
    unwound->count = 0;
    for (bool more = unw_init_remote(&cursor, space, target) == 0;
         more && unwound->count<UNWIND_FRAMES; more = unw_step(&cursor)> 0) {
        unw_word_t ip = 0, sp = 0;
        unw_get_reg(&cursor, UNW_REG_IP, &ip);
        unw_get_reg(&cursor, UNW_REG_SP, &sp);
        unwound->ip[unwound->count] = ip;
        unwound->sp[unwound->count++] = sp;
    }
    _UPT_destroy(target);
    unw_destroy_addr_space(space);
}

// The address that the file itself gives to the byte at `offset`.
static uint64_t address_in_file(const char *path, uint64_t offset) {
    elf_version(EV_CURRENT);
    const int fd = open(path, O_RDONLY | O_CLOEXEC);
    Elf *elf = elf_begin(fd, ELF_C_READ_MMAP, NULL);
    uint64_t address = offset;
    GElf_Phdr header;
    for (int i = 0; gelf_getphdr(elf, i, &header); i++)
        if (header.p_type == PT_LOAD && offset - header.p_offset < header.p_filesz)
            address = offset - header.p_offset + header.p_vaddr;
    elf_end(elf);
    if (fd >= 0)
        close(fd);
    return address;
}

static void locate(const char *maps, uint64_t ip, Place *place) {
    for (const char *line = maps; *line; line += strcspn(line, "\n") + 1) {
        uint64_t start, end, offset;
        int name = 0;
        sscanf(line, "%" SCNx64 "-%" SCNx64 " %*s %" SCNx64 " %*s %*s%*[ ]%n", &start, &end,
               &offset, &name);
        if (name && ip >= start && ip < end && line[name] == '/') {
            place->module = xstrndup(line + name, strcspn(line + name, "\n"));
            place->address = address_in_file(place->module, ip - start + offset);
            return;
        }
    }
}

void unwind_locate(pid_t thread, const Unwound *unwound, Stack *stack) {
    AUTO_FREE char *path = xasprintf("/proc/%d/maps", thread);
    Bytes maps;
    if (!file_read(path, &maps))
        return;
    for (size_t i = 0; i < unwound->count; i++) {
        Place *place = stack_push(stack);
        place->exact = i == 0;
        locate(maps.data, unwound->ip[i], place);
    }
    free(maps.data);
}

// A call leaves its return address just below the caller's stack pointer. The frame's index takes
// its place: no page is mapped that low.
void unwind_trap_returns(pid_t thread, const Unwound *unwound) {
    void *target = _UPT_create(thread);
    for (unw_word_t i = 1; i < unwound->count; i++) {
        const unw_word_t slot = unwound->sp[i] - sizeof slot;
        unw_word_t value;
        if (_UPT_access_mem(NULL, slot, &value, false, target) == 0 && value == unwound->ip[i])
            _UPT_access_mem(NULL, slot, &(unw_word_t){i}, true, target);
    }
    _UPT_destroy(target);
}

size_t unwind_catch_return(pid_t thread, const Unwound *unwound) {
    void *target = _UPT_create(thread);
    unw_word_t frame;
    if (_UPT_access_reg(NULL, UNW_REG_IP, &frame, false, target) != 0 || frame >= unwound->count)
        frame = 0;
    if (frame)
        _UPT_access_reg(NULL, UNW_REG_IP, &(unw_word_t){unwound->ip[frame]}, true, target);
    _UPT_destroy(target);
    return frame;
}
