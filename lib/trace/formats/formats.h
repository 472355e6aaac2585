/* The readers. recognise.c lists them in the order in which they are tried. */
#ifndef QB_TRACE_FORMATS_H
#define QB_TRACE_FORMATS_H

#include "trace/reader.h"

extern const qb_log_format_t qb_swf_format;
extern const qb_log_format_t qb_pbs_format;
extern const qb_log_format_t qb_sge_format;
extern const qb_log_format_t qb_sge_json_format;
extern const qb_log_format_t qb_jobcomp_format;
extern const qb_log_format_t qb_sacct_json_format;
extern const qb_log_format_t qb_sacct_fixed_format;
extern const qb_log_format_t qb_sacct_format;
extern const qb_log_format_t qb_csv_format;

#endif
