#include "sim/guest/linux/image.h"
#include "sim/guest/linux/calls.h"
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* A position-independent program goes here, so that its PCs end as its file's addresses do. */
#define PROGRAM_BASE UINT64_C(0x10000000)

static void reject(lp_image *image, const char *problem)
{
    image->error = ENOEXEC;
    snprintf(image->problem, sizeof image->problem, "%s", problem);
}

static bool read_at(const lp_image *image, void *bytes, size_t size, uint64_t offset)
{
    return pread(image->fd, bytes, size, (off_t)offset) == (ssize_t)size;
}

static void parse_script(lp_image *image, char *line)
{
    static const char blanks[] = " \t";
    size_t length = strcspn(line, "\n");
    while (length && strchr(blanks, line[length - 1])) length--;
    line[length] = '\0';
    line += strspn(line, blanks);
    size_t name_length = strcspn(line, blanks);
    memcpy(image->interpreter, line, name_length);
    line += name_length;
    snprintf(image->script_argument, sizeof image->script_argument, "%s",
             line + strspn(line, blanks));
    image->is_script = true;
    if (!name_length) reject(image, "its #! line names no interpreter");
}

static bool is_sound(const Elf64_Phdr *segment, uint64_t file_bytes)
{
    return segment->p_filesz <= segment->p_memsz && segment->p_memsz < LP_HIGH_END &&
           segment->p_vaddr < LP_HIGH_END &&
           (!segment->p_filesz || (segment->p_offset <= file_bytes &&
                                   segment->p_filesz <= file_bytes - segment->p_offset &&
                                   (segment->p_vaddr - segment->p_offset) % LP_PAGE_BYTES == 0));
}

static void parse_elf(lp_image *image, uint64_t file_bytes)
{
    static const char damaged[] = "its ELF headers are damaged, or the file is cut short";
    const Elf64_Ehdr *header = &image->header;
    if (!read_at(image, &image->header, sizeof *header, 0)) {
        reject(image, damaged);
    } else if (header->e_ident[EI_CLASS] != ELFCLASS64 || header->e_ident[EI_DATA] != ELFDATA2LSB) {
        reject(image, "only 64-bit little-endian programs can be run; rebuild it as one");
    } else if (header->e_type != ET_EXEC && header->e_type != ET_DYN) {
        reject(image, "it is an ELF file but not a program; link it first");
    } else if (!header->e_phnum || header->e_phnum > LP_MAX_SEGMENTS ||
               !read_at(image, image->segments, header->e_phnum * sizeof(Elf64_Phdr),
                        header->e_phoff)) {
        reject(image, damaged);
    }
    for (unsigned i = 0; i < header->e_phnum && !image->error; i++) {
        const Elf64_Phdr *segment = &image->segments[i];
        if (segment->p_type == PT_LOAD && !is_sound(segment, file_bytes)) reject(image, damaged);
        if (segment->p_type == PT_INTERP &&
            (segment->p_filesz >= sizeof image->interpreter ||
             !read_at(image, image->interpreter, segment->p_filesz, segment->p_offset)))
            reject(image, damaged);
    }
}

void lp_find_program(const char *name, char *found)
{
    snprintf(found, PATH_MAX, "%s", name);
    if (strchr(name, '/')) return;
    const char *folders = getenv("PATH");
    for (folders = folders ? folders : "/usr/bin:/bin";; folders++) {
        int length = (int)strcspn(folders, ":");
        snprintf(found, PATH_MAX, "%.*s%s%s", length, folders, length ? "/" : "", name);
        struct stat status;
        if (stat(found, &status) == 0 && S_ISREG(status.st_mode) && access(found, X_OK) == 0)
            return;
        folders += length;
        if (!*folders) break;
    }
    *found = '\0';
}

static void read_image(lp_image *image, const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0 || access(path, X_OK) != 0) {
        image->error = errno;
    } else if (!S_ISREG(status.st_mode)) {
        image->error = S_ISDIR(status.st_mode) ? EISDIR : EACCES;
    } else if ((image->fd = open(path, O_RDONLY | O_CLOEXEC)) < 0) {
        image->error = errno;
    } else {
        char start[LP_SCRIPT_LINE_BYTES] = "";
        if (pread(image->fd, start, sizeof start - 1, 0) < 0)
            image->error = errno;
        else if (memcmp(start, ELFMAG, SELFMAG) == 0)
            parse_elf(image, (uint64_t)status.st_size);
        else if (memcmp(start, "#!", 2) == 0)
            parse_script(image, start + 2);
        else
            reject(image, "it is neither an ELF program nor a script that starts with #!");
    }
}

#define IS_TEXT(array) (memchr((array), '\0', sizeof(array)) != NULL)

/* Whether read_image() could have made it. */
static bool is_believable(const lp_image *image)
{
    uint8_t is_script;
    memcpy(&is_script, &image->is_script, sizeof is_script);
    bool sound = is_script <= 1 && IS_TEXT(image->problem) && IS_TEXT(image->path) &&
                 IS_TEXT(image->interpreter) && IS_TEXT(image->script_argument);
    if (image->error) return sound && image->error > 0;
    sound &= image->header.e_phnum <= LP_MAX_SEGMENTS;
    for (unsigned i = 0; sound && i < image->header.e_phnum; i++)
        sound = image->segments[i].p_type != PT_LOAD || is_sound(&image->segments[i], UINT64_MAX);
    return sound;
}

void lp_image_open(lp_image *image, lp_log *log, const char *path, const char *host_path)
{
    memset(image, 0, sizeof *image);
    image->fd = -1;
    if (!lp_log_is_replaying(log)) {
        snprintf(image->path, sizeof image->path, "%s", path);
        read_image(image, host_path);
    }
    LP_LOG_VALUE(log, *image);
    if (!lp_log_is_replaying(log)) return;
    image->fd = -1;
    log->diverged |= !is_believable(image);
    if (log->diverged) *image = (lp_image){.error = EIO, .fd = -1};
}

void lp_image_close(lp_image *image)
{
    if (image->fd >= 0) close(image->fd);
    image->fd = -1;
}

static int64_t map_segment(lp_linux *kernel, const lp_image *image, const Elf64_Phdr *segment,
                           uint64_t bias)
{
    uint64_t start = bias + segment->p_vaddr, content_end = start + segment->p_filesz;
    lp_area area = {.start = lp_page_down(start),
                    .end = lp_page_up(content_end),
                    .protection = (segment->p_flags & PF_R ? PROT_READ : 0) |
                                  (segment->p_flags & PF_W ? PROT_WRITE : 0) |
                                  (segment->p_flags & PF_X ? PROT_EXEC : 0),
                    .offset = lp_page_down(segment->p_offset)};
    if (segment->p_filesz) {
        int64_t result = lp_map_file(kernel, area, image->fd);
        if (result < 0) return result;
        if (segment->p_memsz > segment->p_filesz && area.protection & PROT_WRITE)
            memset(lp_guest_pointer(content_end), 0, area.end - content_end);
        area.start = area.end;
    }
    area.end = lp_page_up(start + segment->p_memsz);
    return area.end > area.start ? lp_memory_map(&kernel->memory, &area, MAP_PRIVATE, -1, 0) : 0;
}

int64_t lp_image_map(lp_linux *kernel, const lp_image *image, bool is_main)
{
    uint64_t end = 0, alignment = LP_PAGE_BYTES, bias = 0;
    for (unsigned i = 0; i < image->header.e_phnum; i++) {
        const Elf64_Phdr *segment = &image->segments[i];
        if (segment->p_type != PT_LOAD) continue;
        end = LP_MAX(end, lp_page_up(segment->p_vaddr + segment->p_memsz));
        if (segment->p_align <= PROGRAM_BASE) alignment = LP_MAX(alignment, segment->p_align);
    }
    if (image->header.e_type == ET_DYN) {
        /* Each program that a launcher starts gets addresses of its own. */
        bias = PROGRAM_BASE * (kernel->task.exec_count + 1);
        if (!is_main || !lp_memory_is_free(&kernel->memory, bias, bias + end)) {
            bias = lp_memory_place(&kernel->memory, end + alignment - LP_PAGE_BYTES, true);
            bias = (bias + alignment - 1) & -alignment;
        }
    }
    for (unsigned i = 0; i < image->header.e_phnum; i++) {
        if (image->segments[i].p_type != PT_LOAD) continue;
        int64_t result = map_segment(kernel, image, &image->segments[i], bias);
        if (result < 0) return result;
    }
    return (int64_t)bias;
}
