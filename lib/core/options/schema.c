#include "core/options/schema.h"

#include "core/options/options.h"
#include "core/record.h"
#include "core/text/text.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

static void *field_of(const qb_option_t *option, void *values)
{
    return (char *)values + option->offset;
}

static void store(const qb_option_t *option, void *field, double value)
{
    switch (option->type) {
    case QB_OPTION_NUMBER:
        *(double *)field = value;
        break;
    case QB_OPTION_COUNT:
        *(uint32_t *)field = (uint32_t)value;
        break;
    case QB_OPTION_SEED:
        *(uint64_t *)field = (uint64_t)value;
        break;
    case QB_OPTION_SWITCH:
        *(bool *)field = value != 0;
        break;
    case QB_OPTION_CHOICE:
        *(int *)field = (int)value;
        break;
    }
}

static void store_defaults(const qb_option_t *schema, void *values)
{
    for (const qb_option_t *option = schema; option && option->name; option++)
        store(option, field_of(option, values), option->fallback);
}

static const char *spell(const qb_option_t *option, const void *field,
                         char buffer[QB_NUMBER_SIZE])
{
    switch (option->type) {
    case QB_OPTION_NUMBER:
        return qb_format_number(buffer, *(const double *)field);
    case QB_OPTION_COUNT:
        return qb_format_number(buffer, *(const uint32_t *)field);
    case QB_OPTION_SEED:
        qb_format(buffer, QB_NUMBER_SIZE, "%" PRIu64, *(const uint64_t *)field);
        return buffer;
    case QB_OPTION_SWITCH:
        return *(const bool *)field ? "true" : "false";
    case QB_OPTION_CHOICE:
        break;
    }
    return option->choices[*(const int *)field];
}

static void describe_values(const qb_option_t *option, char *text, size_t size)
{
    size_t length = 0;
    switch (option->type) {
    case QB_OPTION_NUMBER:
    case QB_OPTION_COUNT:
        qb_format(text, size, "a %snumber in [%.15g, %.15g]",
                  option->type == QB_OPTION_COUNT ? "whole " : "", option->low,
                  option->high);
        break;
    case QB_OPTION_SEED:
        qb_format(text, size, "a whole number from 0");
        break;
    case QB_OPTION_SWITCH:
        qb_format(text, size, "true or false");
        break;
    case QB_OPTION_CHOICE:
        for (size_t i = 0; option->choices[i]; i++)
            length += qb_format(text + length, size - length, "%s%s",
                                i ? ", " : "one of ", option->choices[i]);
        break;
    }
}

static int find_word(const char *const *words, const char *text)
{
    for (int i = 0; words[i]; i++)
        if (qb_is_word(text, strlen(text), words[i]))
            return i;
    return -1;
}

static bool parse(const qb_option_t *option, const char *text, void *field)
{
    static const char *const off_and_on[] = {
        "false", "true", "no", "yes", "off", "on", "0", "1", NULL};
    double value = 0;
    if (option->type == QB_OPTION_SEED)
        return qb_parse_unsigned(text, strlen(text), field);
    if (option->type == QB_OPTION_SWITCH || option->type == QB_OPTION_CHOICE) {
        bool is_switch = option->type == QB_OPTION_SWITCH;
        int index = find_word(is_switch ? off_and_on : option->choices, text);
        if (index < 0)
            return false;
        value = is_switch ? index % 2 : index;
    } else if (!qb_parse_number(text, strlen(text), &value) ||
               value < option->low || value > option->high ||
               (option->type == QB_OPTION_COUNT && value != floor(value))) {
        return false;
    }
    store(option, field, value);
    return true;
}

static const qb_option_t *find_option(const qb_option_t *schema,
                                      const char *name)
{
    for (const qb_option_t *option = schema; option && option->name; option++)
        if (strcmp(option->name, name) == 0)
            return option;
    return NULL;
}

static qbid_status_t refuse_name(const char *name, const qb_settings_t *parts,
                                 size_t count, qbid_error_t *err)
{
    char known[sizeof err->message] = "none";
    size_t length = 0;
    for (size_t i = 0; i < count; i++)
        for (const qb_option_t *option = parts[i].schema;
             option && option->name; option++)
            length += qb_format(known + length, sizeof known - length, "%s%s",
                                length ? ", " : "", option->name);
    return qb_fail(err, QBID_ERR_INVALID, "unknown option '%.64s' (known: %s)",
                   name, known);
}

static qbid_status_t apply_one(const qb_setting_t *setting,
                               const qb_settings_t *parts, size_t count,
                               qbid_error_t *err)
{
    for (size_t i = 0; i < count; i++) {
        const qb_option_t *option = find_option(parts[i].schema, setting->name);
        if (!option)
            continue;
        if (parse(option, setting->value, field_of(option, parts[i].values)))
            return QBID_OK;
        qbid_option_info_t info;
        describe_values(option, info.values, sizeof info.values);
        return qb_fail(err, QBID_ERR_INVALID, "option '%s': '%.64s' is not %s",
                       option->name, setting->value, info.values);
    }
    return refuse_name(setting->name, parts, count, err);
}

qbid_status_t qb_options_apply(const qbid_options_t *options,
                               const qb_settings_t *parts, size_t count,
                               qbid_error_t *err)
{
    for (size_t i = 0; i < count; i++)
        store_defaults(parts[i].schema, parts[i].values);
    for (size_t i = 0; options && i < options->count; i++)
        QB_TRY(apply_one(&options->settings[i], parts, count, err));
    return QBID_OK;
}

/* Counts `index` down past the schema's options, unless it is among them. */
static const qb_option_t *option_at(const qb_option_t *schema, size_t *index)
{
    for (const qb_option_t *option = schema; option && option->name; option++) {
        if (!*index)
            return option;
        --*index;
    }
    return NULL;
}

static qbid_status_t describe(const qb_option_t *option, const void *field,
                              qbid_option_info_t *theirs, qbid_error_t *err)
{
    QB_TRY(
        qb_record_check(theirs, QB_OPTION_INFO_SIZE_1_0, "option info", err));
    char buffer[QB_NUMBER_SIZE];
    qbid_option_info_t info = {.size = sizeof info};
    qb_format(info.name, sizeof info.name, "%s", option->name);
    qb_format(info.help, sizeof info.help, "%s", option->help);
    qb_format(info.fallback, sizeof info.fallback, "%s",
              spell(option, field, buffer));
    describe_values(option, info.values, sizeof info.values);
    qb_record_write(theirs, &info, sizeof info);
    return QBID_OK;
}

qbid_status_t qb_options_describe(const qb_option_t *const *schemas,
                                  size_t count, size_t index,
                                  qbid_option_info_t *info, qbid_error_t *err)
{
    union {
        double number;
        uint32_t count;
        uint64_t seed;
        bool on;
        int choice;
    } fallback = {0};
    for (size_t i = 0; i < count; i++) {
        const qb_option_t *option = option_at(schemas[i], &index);
        if (option) {
            store(option, &fallback, option->fallback);
            return describe(option, &fallback, info, err);
        }
    }
    return QBID_DONE;
}

qbid_status_t qb_settings_describe(const qb_settings_t *parts, size_t count,
                                   size_t index, qbid_option_info_t *info,
                                   qbid_error_t *err)
{
    for (size_t i = 0; i < count; i++) {
        const qb_option_t *option = option_at(parts[i].schema, &index);
        if (option)
            return describe(option, field_of(option, parts[i].values), info,
                            err);
    }
    return QBID_DONE;
}

void qb_put_settings(qb_writer_t *writer, const qb_option_t *schema,
                     const void *values)
{
    uint32_t count = 0;
    while (schema && schema[count].name)
        count++;
    qb_put_u32(writer, count);
    for (uint32_t i = 0; i < count; i++) {
        char buffer[QB_NUMBER_SIZE];
        const void *field = (const char *)values + schema[i].offset;
        qb_put_text(writer, schema[i].name);
        qb_put_text(writer, spell(&schema[i], field, buffer));
    }
}

void qb_get_settings(qb_reader_t *reader, const qb_option_t *schema,
                     void *values)
{
    store_defaults(schema, values);
    size_t count = qb_get_count(reader, 2 * sizeof(uint32_t), UINT16_MAX);
    while (count--) {
        const qb_option_t *option = find_option(schema, qb_get_text(reader));
        const char *value = qb_get_text(reader);
        if (qb_require_known(reader, option, "it sets a new option"))
            qb_require_known(reader,
                             parse(option, value, field_of(option, values)),
                             "an option has a new value");
    }
}
