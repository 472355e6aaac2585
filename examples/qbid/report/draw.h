/* A plot as SVG whose frame follows the screen's width, while its text keeps
 * its size. */
#ifndef REPORT_DRAW_H
#define REPORT_DRAW_H

#include "report/plot.h"

/* Appends a <figure>, and says whether it has any data. */
bool plot_draw(plot_t *plot, const char *caption, GString *page);

#endif
