// usage: small_compiler NAME [FAULT]
// The back end of a small AArch64 compiler, with one program built in. It writes NAME, an
// executable with one PT_LOAD, no section headers and no symbols, patching in addresses itself.
// By a separate path it writes NAME.o, where FAULT is planted, and it writes NAME.layout.
// The executable holds .text in two pieces, and a runtime that is in no object.

#include <elf.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

enum {
    BASE = 0x7650000,
    SECOND_PIECE = 0x20, // where `sum` starts in .text
};

typedef struct {
    Elf64_Ehdr header;
    Elf64_Phdr segment;
    uint32_t start[8];
    uint64_t data[3];
    uint32_t runtime[2];
    uint32_t sum[4];
} Executable;

#define ADDRESS(member) (BASE + offsetof(Executable, member))

static const uint32_t text[] = {
    0x90000000, // _start: adrp x0, table+8
    0x91000000, //   add x0, x0, :lo12:table+8
    0xf9400001, //   ldr x1, [x0]
    0xd2800002, //   movz x2, :abs_g0_nc:table
    0xf2a00002, //   movk x2, :abs_g1_nc:table
    0xf9400042, //   ldr x2, [x2]
    0x94000000, //   bl sum
    0x14000000, //   b quit
    0xf9400020, // sum: ldr x0, [x1]
    0x8b020000, //   add x0, x0, x2
    0xd65f03c0, //   ret
    0x94000000, //   bl sum, which is never reached
};
static const uint64_t data[] = {2, 0, 40};                  // table: 2, table+16, 40
static const uint32_t runtime[] = {0xd2800ba8, 0xd4000001}; // quit: the exit system call

static Elf64_Ehdr header_of(uint16_t type) {
    return (Elf64_Ehdr){
        .e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
        .e_type = type,
        .e_machine = EM_AARCH64,
        .e_version = EV_CURRENT,
        .e_ehsize = sizeof(Elf64_Ehdr)};
}

static uint32_t branch(uint64_t from, uint64_t to) {
    return (to - from) / 4 & 0x3ffffff;
}

static void executable_build(Executable *file) {
    file->header = header_of(ET_EXEC);
    file->header.e_entry = ADDRESS(start);
    file->header.e_phoff = offsetof(Executable, segment);
    file->header.e_phentsize = sizeof file->segment;
    file->header.e_phnum = 1;
    file->segment =
        (Elf64_Phdr){PT_LOAD, PF_R | PF_W | PF_X, 0, BASE, BASE, sizeof *file, sizeof *file, 4096};
    memcpy(file->start, text, sizeof file->start);
    memcpy(file->sum, text + SECOND_PIECE / 4, sizeof file->sum);
    memcpy(file->data, data, sizeof data);
    memcpy(file->runtime, runtime, sizeof runtime);
    file->start[1] |= (ADDRESS(data[1]) & 0xfff) << 10;
    file->start[3] |= (ADDRESS(data) & 0xffff) << 5;
    file->start[4] |= ADDRESS(data) >> 16 << 5;
    file->start[6] |= branch(ADDRESS(start[6]), ADDRESS(sum));
    file->start[7] |= branch(ADDRESS(start[7]), ADDRESS(runtime));
    file->sum[3] |= branch(ADDRESS(sum[3]), ADDRESS(sum));
    file->data[1] = ADDRESS(data[2]);
}

static const char names[] = "\0.rela.text\0.rela.data\0.symtab\0.strtab\0_start\0sum\0table\0quit";

enum {
    START = 1,
    SUM,
    TABLE,
    QUIT,
};

typedef struct {
    Elf64_Ehdr header;
    uint32_t text[sizeof text / sizeof *text];
    uint64_t data[3];
    Elf64_Rela text_rels[7], data_rels[1];
    Elf64_Sym symbols[QUIT + 1];
    Elf64_Shdr sections[7];
    char names[sizeof names];
} Object;

static uint32_t name_of(const char *name) {
    return (const char *)memmem(names, sizeof names, name, strlen(name) + 1) - names;
}

#define EXTENT(member) offsetof(Object, member), sizeof file->member

static void sections_build(Object *file) {
    const uint64_t code = SHF_ALLOC | SHF_EXECINSTR, writable = SHF_ALLOC | SHF_WRITE;
    const Elf64_Shdr sections[] = {
        {0},
        {name_of(".text"), SHT_PROGBITS, code, 0, EXTENT(text), 0, 0, 4, 0},
        {name_of(".data"), SHT_PROGBITS, writable, 0, EXTENT(data), 0, 0, 8, 0},
        {name_of(".rela.text"), SHT_RELA, 0, 0, EXTENT(text_rels), 5, 1, 8, sizeof(Elf64_Rela)},
        {name_of(".rela.data"), SHT_RELA, 0, 0, EXTENT(data_rels), 5, 2, 8, sizeof(Elf64_Rela)},
        {name_of(".symtab"), SHT_SYMTAB, 0, 0, EXTENT(symbols), 6, 1, 8, sizeof(Elf64_Sym)},
        {name_of(".strtab"), SHT_STRTAB, 0, 0, EXTENT(names), 0, 0, 1, 0},
    };
    memcpy(file->sections, sections, sizeof sections);
    file->header.e_shoff = offsetof(Object, sections);
    file->header.e_shentsize = sizeof *sections;
    file->header.e_shnum = 7;
    file->header.e_shstrndx = 6;
}

static Elf64_Sym symbol_of(const char *name, int type, uint16_t section, uint64_t value) {
    return (Elf64_Sym){name_of(name), ELF64_ST_INFO(STB_GLOBAL, type), 0, section, value, 0};
}

static void object_build(Object *file) {
    static const Elf64_Rela rels[] = {
        {0x00, ELF64_R_INFO(TABLE, R_AARCH64_ADR_PREL_PG_HI21), 8},
        {0x04, ELF64_R_INFO(TABLE, R_AARCH64_ADD_ABS_LO12_NC), 8},
        {0x0c, ELF64_R_INFO(TABLE, R_AARCH64_MOVW_UABS_G0_NC), 0},
        {0x10, ELF64_R_INFO(TABLE, R_AARCH64_MOVW_UABS_G1_NC), 0},
        {0x18, ELF64_R_INFO(SUM, R_AARCH64_CALL26), 0},
        {0x1c, ELF64_R_INFO(QUIT, R_AARCH64_JUMP26), 0},
        {0x2c, ELF64_R_INFO(SUM, R_AARCH64_CALL26), 0},
    };
    file->header = header_of(ET_REL);
    memcpy(file->text, text, sizeof text);
    memcpy(file->data, data, sizeof data);
    memcpy(file->names, names, sizeof names);
    memcpy(file->text_rels, rels, sizeof rels);
    file->data_rels[0] = (Elf64_Rela){8, ELF64_R_INFO(TABLE, R_AARCH64_ABS64), 16};
    file->symbols[START] = symbol_of("_start", STT_FUNC, 1, 0);
    file->symbols[SUM] = symbol_of("sum", STT_FUNC, 1, SECOND_PIECE);
    file->symbols[TABLE] = symbol_of("table", STT_OBJECT, 2, 0);
    file->symbols[QUIT] = symbol_of("quit", STT_NOTYPE, SHN_UNDEF, 0);
    sections_build(file);
}

static void fault_plant(Object *file, const char *fault) {
    if (strcmp(fault, "addend") == 0)
        file->text_rels[1].r_addend += 4;
    if (strcmp(fault, "field") == 0)
        file->text_rels[3].r_info = ELF64_R_INFO(TABLE, R_AARCH64_MOVW_UABS_G0_NC);
    if (strcmp(fault, "offset") == 0)
        file->text_rels[1].r_offset += 4;
    if (strcmp(fault, "final-addend") == 0)
        file->data_rels[0] = (Elf64_Rela){8, ELF64_R_INFO(0, R_AARCH64_ABS64), ADDRESS(data[2])};
    if (strcmp(fault, "final-symbol") == 0)
        file->symbols[TABLE] = symbol_of("table", STT_OBJECT, SHN_ABS, ADDRESS(data));
}

static int save(const char *name, const char *suffix, const void *bytes, size_t size) {
    char path[4096];
    snprintf(path, sizeof path, "%s%s", name, suffix);
    FILE *out = fopen(path, "wb");
    if (!out)
        return 1;
    const size_t written = fwrite(bytes, size, 1, out);
    return fclose(out) != 0 || written != 1;
}

int main(int argc, char **argv) {
    static Executable executable;
    static Object object;
    if (argc < 2)
        return 2;
    executable_build(&executable);
    object_build(&object);
    fault_plant(&object, argc > 2 ? argv[2] : "");
    char layout[200];
    snprintf(layout, sizeof layout,
             "at .text=%#zx\nat .text+%#x=%#zx\nat .data=%#zx\nsymbol quit=%#zx\n", ADDRESS(start),
             SECOND_PIECE, ADDRESS(sum), ADDRESS(data), ADDRESS(runtime));
    return save(argv[1], "", &executable, sizeof executable) || chmod(argv[1], 0755) != 0 ||
           save(argv[1], ".o", &object, sizeof object) ||
           save(argv[1], ".layout", layout, strlen(layout));
}
