/* Feeds every file in a folder to a fuzz target, without libFuzzer. */
#include "fuzz/target.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>

static int replayed;

static int replay(const char *path, const struct stat *entry, int type)
{
    if (type != FTW_F)
        return 0;
    size_t size = (size_t)entry->st_size;
    uint8_t *data = malloc(size ? size : 1);
    FILE *file = fopen(path, "rb");
    int failed = !data || !file || fread(data, 1, size, file) != size;
    if (failed)
        perror(path);
    else
        LLVMFuzzerTestOneInput(data, size);
    if (file)
        fclose(file);
    free(data);
    replayed++;
    return failed;
}

int main(int argc, char **argv)
{
    if (argc != 2 || ftw(argv[1], replay, 4) != 0 || !replayed) {
        fputs("expected one folder of readable inputs\n", stderr);
        return EXIT_FAILURE;
    }
    printf("replayed %d inputs\n", replayed);
    return EXIT_SUCCESS;
}
