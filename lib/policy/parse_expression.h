#ifndef QB_POLICY_PARSE_EXPRESSION_H
#define QB_POLICY_PARSE_EXPRESSION_H

#include "policy/parser.h"

qbid_status_t qb_policy_parse_expression(qb_policy_parser_t *parser,
                                         qb_policy_expression_t *out);

#endif
