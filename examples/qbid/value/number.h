/* Numbers as people write them: 1.5, 1,5, 1 200, €3, 1/3. */
#ifndef VALUE_NUMBER_H
#define VALUE_NUMBER_H

#include "value/sheet.h"

/* '.' or ',' if the sheet's unambiguous numbers agree on one; otherwise 0. */
char find_decimal_mark(const sheet_t *sheet);

/* Leaves with a message unless the cell holds one number beyond doubt. */
double sheet_number(const sheet_t *sheet, const row_t *row, size_t column);

#endif
