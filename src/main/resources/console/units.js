// Calendar arithmetic. Each unit numbers its windows consecutively, in wall time, and groups them into strips.

import { pad } from './format.js';

const HOUR = 3_600_000;
const DAY = 24 * HOUR;
const MONTHS = ['Jan', 'Feb', 'Mar', 'Apr', 'May', 'Jun', 'Jul', 'Aug', 'Sep', 'Oct', 'Nov', 'Dec'];

const iso = (millis) => new Date(millis).toISOString();
const dayOf = (date) => Date.parse(date.slice(0, 10)) / DAY;
const dateOf = (day) => iso(day * DAY).slice(0, 10);
const yearOf = (day) => new Date(day * DAY).getUTCFullYear();
const monthOf = (day) => MONTHS[new Date(day * DAY).getUTCMonth()];
const newYear = (year) => new Date(0).setUTCFullYear(year) / DAY;
// Day 0 is a Thursday, and an ISO week belongs to the year of its Thursday.
const weekOf = (day) => Math.floor((day + 3) / 7);
const firstWeek = (year) => weekOf(newYear(year) + 3);

const monthNumber = (wall) => Number(wall.slice(0, 4)) * 12 + Number(wall.slice(5, 7)) - 1;

/**
 * parse and name go between a window's name and its number, and start gives its first moment. strip is the strip of a
 * window, and first the first window of a strip. short is a cell's text, and perPage how many strips a page has.
 * A wide cell has room for its number of rows.
 */
export const UNITS = {
  hour: {
    parse: (name) => dayOf(name) * 24 + Number(name.slice(11, 13)),
    name: (hour) => iso(hour * HOUR).slice(0, 13),
    start: (hour) => iso(hour * HOUR).slice(0, 16),
    strip: (hour) => Math.floor(hour / 24),
    first: (day) => day * 24,
    label: dateOf,
    short: (hour) => iso(hour * HOUR).slice(11, 13),
    perPage: 14,
  },
  day: {
    parse: dayOf,
    name: dateOf,
    start: dateOf,
    strip: yearOf,
    first: newYear,
    short: (day) => new Date(day * DAY).getUTCDate(),
    perPage: 3,
    // Days stand in the weeks of their month.
    month: monthOf,
    weekday: (day) => (((day + 3) % 7) + 7) % 7,
  },
  week: {
    parse: (name) => firstWeek(Number(name.slice(0, 4))) + Number(name.slice(6)) - 1,
    name: (week) => `${pad(yearOf(week * 7), 4)}-W${pad(week - firstWeek(yearOf(week * 7)) + 1)}`,
    start: (week) => dateOf(week * 7 - 3),
    strip: (week) => yearOf(week * 7),
    first: firstWeek,
    short: (week) => UNITS.week.name(week).slice(5),
    perPage: 8,
  },
  month: {
    parse: monthNumber,
    name: (month) => `${pad(Math.floor(month / 12), 4)}-${pad((month % 12) + 1)}`,
    start: (month) => `${UNITS.month.name(month)}-01`,
    strip: (month) => Math.floor(month / 12),
    first: (year) => year * 12,
    short: (month) => MONTHS[month % 12],
    perPage: 12,
    isWide: true,
  },
  year: {
    parse: Number,
    name: (year) => pad(year, 4),
    start: (year) => `${pad(year, 4)}-01-01`,
    strip: (year) => Math.floor(year / 10),
    first: (decade) => decade * 10,
    label: (decade) => `${decade * 10}s`,
    short: String,
    perPage: 12,
    isWide: true,
  },
};
