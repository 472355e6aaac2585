/* The laboratory's answer, in a sentence or two. */
#ifndef LAB_WINNER_H
#define LAB_WINNER_H

#include <jansson.h>

/* Adds "answer" and, where one is ahead, "winner". */
void lab_name_winner(json_t *result);

#endif
