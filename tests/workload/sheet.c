#include "support/support.h"

#include <qbid/sheet.h>

static bool starts_with_item(const qbid_sheet_t *sheet, size_t row, void *data)
{
    (void)data;
    return strcmp(qbid_sheet_cell(sheet, row, 0), "item") == 0;
}

static qbid_status_t load(const char *text, qbid_sheet_t **out)
{
    return qbid_sheet_load(write_scratch("t.csv", text, strlen(text)),
                           starts_with_item, NULL, out, &error);
}

static const struct {
    const char *text;
    size_t last_line;
} savings[] = {
    {"```\nitem,price\ntea,-1.5\ncake,1200\n```\n", 4},
    {"\xEF\xBB\xBFitem,price,\r\n tea ,-$1.5,\r\n,,\r\ncake,\"1,200\"", 4},
    {"sep=;\nShop, May\nitem;price\ntea;\xE2\x88\x92"
     "1,5 \xE2\x82\xAC\ncake;1.200\n",
     5},
    {"item\tprice\rtea\xC2\xA0\t-3/2\ritem\tprice\rcake\t1 200\r", 4},
};

START_TEST(a_table_is_the_same_however_it_was_saved)
{
    qbid_sheet_t *sheet = NULL;
    assert_ok(load(savings[_i].text, &sheet));
    ck_assert_uint_eq(qbid_sheet_rows(sheet), 3);
    ck_assert_uint_eq(qbid_sheet_width(sheet, 1), 2);
    ck_assert_uint_eq(qbid_sheet_line(sheet, 2), savings[_i].last_line);
    ck_assert_str_eq(qbid_sheet_cell(sheet, 1, 0), "tea");
    ck_assert_str_eq(qbid_sheet_cell(sheet, 3, 0), "");
    double price = 0;
    assert_ok(qbid_sheet_number(sheet, 1, 1, &price, &error));
    ck_assert_double_eq(price, -1.5);
    assert_ok(qbid_sheet_number(sheet, 2, 1, &price, &error));
    ck_assert_double_eq(price, 1200);
    qbid_sheet_free(sheet);
}
END_TEST

static int read_text(void *buffer, size_t size, size_t *filled, void *data)
{
    const char **text = data;
    *filled = strnlen(*text, size);
    memcpy(buffer, *text, *filled);
    *text += *filled;
    return 0;
}

START_TEST(doubts_are_refused_with_their_line)
{
    const char *text = "Prices\nitem;price\ncake;1.200\n";
    qbid_sheet_t *sheet = NULL;
    assert_ok(qbid_sheet_read("menu", read_text, NULL, &text, &sheet, &error));
    double price = 0;
    assert_fails(qbid_sheet_number(sheet, 1, 1, &price, &error),
                 QBID_ERR_FORMAT, "menu:3: '1.200' under 'price' could");
    assert_fails(qbid_sheet_number(sheet, 1, 0, &price, &error),
                 QBID_ERR_FORMAT, "is not a number");
    qbid_sheet_free(sheet);
    assert_fails(load("item,price\ntea,1,5\n", &sheet), QBID_ERR_FORMAT,
                 ":2: 3 cells under 2");
    assert_fails(load("item,price\n\"tea,1\ncake,2\n", &sheet), QBID_ERR_FORMAT,
                 ":2: a quote is never closed");
    assert_fails(load("tea,1\n", &sheet), QBID_ERR_REFUSED, "found no header");
}
END_TEST

void add_tests(TCase *tests)
{
    add_cases(tests, a_table_is_the_same_however_it_was_saved, savings);
    tcase_add_test(tests, doubts_are_refused_with_their_line);
}
