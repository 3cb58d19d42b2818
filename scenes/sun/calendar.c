#include "scenes/sun/calendar.h"

#include "base/error.h"
#include "scenes/fields.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { FIRST_YEAR = 1, LAST_YEAR = 9999, MOST_OFFSET_HOURS = 18 };

/* ---- Dates ---------------------------------------------------------------------------------- */

static int month_length(int year, int month)
{
    static const int DAYS[] = {31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
    const bool leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
    return DAYS[month - 1] + (month == 2 && leap);
}

bool gn_date_check(gn_date date, gn_error *err)
{
    if (date.year < FIRST_YEAR || date.year > LAST_YEAR)
        return GN_FAIL(err, GN_ERR_INPUT, "the year %d is not from %d to %d", date.year, FIRST_YEAR,
                       LAST_YEAR);
    if (date.month < 1 || date.month > 12)
        return GN_FAIL(err, GN_ERR_INPUT, "there is no month %d", date.month);
    return (date.day >= 1 && date.day <= month_length(date.year, date.month)) ||
           GN_FAIL(err, GN_ERR_INPUT, "month %d of %d has no day %d", date.month, date.year,
                   date.day);
}

static int days_before_year(int year)
{
    const int past = year - 1;
    return 365 * past + past / 4 - past / 100 + past / 400;
}

int gn_date_number(gn_date date)
{
    if (!gn_date_check(date, NULL))
        return 0;
    int number = days_before_year(date.year) + date.day;
    for (int month = 1; month < date.month; month++)
        number += month_length(date.year, month);
    return number;
}

gn_date gn_date_from_number(int number)
{
    if (number < 1 || number > days_before_year(LAST_YEAR + 1))
        return (gn_date){0};
    gn_date date = {.year = number / 366, .month = 1};
    while (days_before_year(date.year + 1) < number)
        date.year++;
    date.day = number - days_before_year(date.year);
    for (; date.day > month_length(date.year, date.month); date.month++)
        date.day -= month_length(date.year, date.month);
    return date;
}

/* ---- Moments -------------------------------------------------------------------------------- */

static double whole_seconds(double hours)
{
    return floor(hours * 3600 + 0.5);
}

bool gn_moment_resolve(gn_moment *moment, gn_error *err)
{
    if (!gn_date_check(moment->date, err))
        return false;
    if (!gn_check_range(moment->utc_offset, -MOST_OFFSET_HOURS, MOST_OFFSET_HOURS, err)) {
        gn_error_prefix(err, "the offset from UTC: ");
        return false;
    }
    if (!gn_check_range(moment->hour, -1e8, 1e8, err)) {
        gn_error_prefix(err, "the hour: ");
        return false;
    }
    const double seconds = whole_seconds(moment->hour), days = floor(seconds / GN_DAY_SECONDS);
    *moment = (gn_moment){gn_date_from_number(gn_date_number(moment->date) + (int)days),
                          (seconds - days * GN_DAY_SECONDS) / 3600,
                          whole_seconds(moment->utc_offset) / 3600};
    return moment->date.year != 0 ||
           GN_FAIL(err, GN_ERR_INPUT, "the hour leads out of the years %d to %d", FIRST_YEAR,
                   LAST_YEAR);
}

double gn_moment_epoch_days(const gn_moment *moment)
{
    return gn_date_number(moment->date) - gn_date_number((gn_date){2000, 1, 1}) +
           (moment->hour - moment->utc_offset - 12) / 24;
}

/* ---- Text ----------------------------------------------------------------------------------- */

/* Each of these passes over what it reads, and only if that is there. */

static bool read_one_of(const char **at, const char *characters)
{
    const bool found = **at && strchr(characters, **at);
    *at += found;
    return found;
}

static size_t count_digits(const char *text)
{
    return strspn(text, "0123456789");
}

static bool read_digits(const char **at, size_t count, int *value)
{
    if (count_digits(*at) < count)
        return false;
    for (*value = 0; count > 0; count--)
        *value = 10 * *value + *(*at)++ - '0';
    return true;
}

/* Two digits, which `separator` may precede. */
static bool read_field(const char **at, const char *separator, int *value)
{
    const char *next = *at;
    read_one_of(&next, separator);
    if (!read_digits(&next, 2, value))
        return false;
    *at = next;
    return true;
}

static bool read_date(const char **at, gn_date *date)
{
    return read_digits(at, 4, &date->year) && read_field(at, "-", &date->month) &&
           read_field(at, "-", &date->day);
}

/* Hours, and perhaps minutes and seconds. A fraction of a second is dropped. */
static bool read_clock(const char **at, double *hours)
{
    int hour, minute = 0, second = 0;
    if (!read_digits(at, 2, &hour))
        return false;
    if (read_field(at, ":", &minute) && read_field(at, ":", &second) && read_one_of(at, ".,"))
        *at += count_digits(*at);
    *hours = (hour * 3600 + minute * 60 + second) / 3600.0;
    return *hours <= 24 && minute < 60 && second <= 60; /* the 60th is a leap second */
}

static bool read_offset(const char **at, double *hours)
{
    const bool behind = **at == '-';
    *hours = 0;
    if (read_one_of(at, "Zz"))
        return true;
    if (!read_one_of(at, "+-") || !read_clock(at, hours))
        return false;
    *hours = behind ? -*hours : *hours;
    return true;
}

bool gn_date_parse(const char *text, gn_date *date, gn_error *err)
{
    if (!GN_GIVEN(text, err) || !GN_GIVEN(date, err))
        return false;
    const char *at = text;
    if (!read_date(&at, date) || *at)
        return GN_FAIL(err, GN_ERR_INPUT, "\"%.64s\" is not a date such as 2026-06-21", text);
    return gn_date_check(*date, err);
}

bool gn_moment_parse(const char *text, gn_moment *moment, gn_error *err)
{
    if (!GN_GIVEN(text, err) || !GN_GIVEN(moment, err))
        return false;
    const char *at = text;
    const bool has_clock =
        read_date(&at, &moment->date) && read_one_of(&at, "Tt ") && read_clock(&at, &moment->hour);
    if (has_clock && !*at)
        return GN_FAIL(
            err, GN_ERR_INPUT,
            "\"%.64s\" has no offset from UTC; add its time zone's, such as +02:00, or Z "
            "for UTC",
            text);
    read_one_of(&at, " ");
    if (!has_clock || !read_offset(&at, &moment->utc_offset) || *at)
        return GN_FAIL(err, GN_ERR_INPUT,
                       "\"%.64s\" is not a date, a time and an offset from UTC, such as "
                       "2026-06-21T14:30+02:00",
                       text);
    return gn_moment_resolve(moment, err);
}

gn_option_text gn_moment_format(const gn_moment *moment)
{
    gn_option_text out = {{0}};
    gn_moment m = moment ? *moment : (gn_moment){0};
    if (!gn_moment_resolve(&m, NULL))
        return out;
    const int clock = (int)whole_seconds(m.hour), offset = abs((int)whole_seconds(m.utc_offset));
    const int length =
        snprintf(out.text, sizeof out.text, "%04d-%02d-%02dT%02d:%02d:%02d%c%02d:%02d:%02d",
                 m.date.year, m.date.month, m.date.day, clock / 3600, clock / 60 % 60, clock % 60,
                 m.utc_offset < 0 ? '-' : '+', offset / 3600, offset / 60 % 60, offset % 60);
    if (offset % 60 == 0) /* only the local mean times of the past have seconds in their offsets */
        out.text[length - 3] = '\0';
    return out;
}
