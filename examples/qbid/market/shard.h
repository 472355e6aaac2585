/* A share of an experiment's runs in a file, and putting the shares together.
 */
#ifndef MARKET_SHARD_H
#define MARKET_SHARD_H

#include <jansson.h>

/* Shards count from 0 or from 1, since shard N of N is the same as shard 0. */
typedef struct shard {
    size_t index, count;
} shard_t;

/* Reads I/N. */
shard_t shard_parse(const char *text);

/* Where a shard's runs begin; the next shard's start is their end. */
size_t shard_first_run(shard_t shard, size_t runs);

void shard_print(shard_t shard, json_t *setup, json_t *tallies);

/* Leaves with a message unless the files are all the shards of one setup. */
void shards_merge(char *const *paths, json_t **setup, json_t **tallies);

#endif
