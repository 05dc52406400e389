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

// Strips of days are counted back from the end of next week, so that a rolling range is not split at New Year.
const DAYS_END = (weekOf(Date.now() / DAY) + 2) * 7 - 3;
const STRIP_DAYS = 53 * 7;

/**
 * parse and name go between a window's name and its number; at finds the window of a wall time, and start the reverse.
 * strip is the strip of a window, and first the first window of a strip. A strip is filled a column at a time.
 */
export const UNITS = {
  hour: {
    pattern: /^\d{4}-\d\d-\d\dT\d\d$/,
    at: (wall) => dayOf(wall) * 24 + Number(wall.slice(11, 13)),
    name: (hour) => iso(hour * HOUR).slice(0, 13),
    start: (hour) => iso(hour * HOUR).slice(0, 16),
    strip: (hour) => Math.floor(hour / 24),
    first: (day) => day * 24,
    label: dateOf,
    tick: (hour, place) => pad(place),
    layout: { columns: 24, rows: 1, width: 46, height: 20, strips: 21 },
  },
  day: {
    pattern: /^\d{4}-\d\d-\d\d$/,
    at: dayOf,
    name: dateOf,
    start: dateOf,
    strip: (day) => Math.floor((day - DAYS_END) / STRIP_DAYS),
    first: (strip) => DAYS_END + strip * STRIP_DAYS,
    label: (strip) => `${monthOf(UNITS.day.first(strip))} ${yearOf(UNITS.day.first(strip))}`,
    tick: (day) => monthOf(day) !== monthOf(day - 1) && (monthOf(day) === 'Jan' ? yearOf(day) : monthOf(day)),
    layout: { columns: 53, rows: 7, width: 20, height: 17, strips: 3 },
  },
  week: {
    pattern: /^\d{4}-W\d\d$/,
    parse: (name) => firstWeek(Number(name.slice(0, 4))) + Number(name.slice(6)) - 1,
    at: (wall) => weekOf(dayOf(wall)),
    name: (week) => `${pad(yearOf(week * 7), 4)}-W${pad(week - firstWeek(yearOf(week * 7)) + 1)}`,
    start: (week) => dateOf(week * 7 - 3),
    strip: (week) => yearOf(week * 7),
    first: firstWeek,
    tick: (week, place) => place % 4 === 0 && `W${pad(place + 1)}`,
    layout: { columns: 53, rows: 1, width: 21, height: 26, strips: 15 },
  },
  month: {
    pattern: /^\d{4}-\d\d$/,
    at: (wall) => Number(wall.slice(0, 4)) * 12 + Number(wall.slice(5, 7)) - 1,
    name: (month) => `${pad(Math.floor(month / 12), 4)}-${pad((month % 12) + 1)}`,
    start: (month) => `${UNITS.month.name(month)}-01`,
    strip: (month) => Math.floor(month / 12),
    first: (year) => year * 12,
    tick: (month, place) => MONTHS[place],
    layout: { columns: 12, rows: 1, width: 92, height: 34, strips: 12 },
  },
  year: {
    pattern: /^\d{4}$/,
    at: (wall) => Number(wall.slice(0, 4)),
    name: (year) => pad(year, 4),
    start: (year) => `${pad(year, 4)}-01-01`,
    strip: (year) => Math.floor(year / 10),
    first: (decade) => decade * 10,
    label: (decade) => `${decade * 10}s`,
    tick: (year, place) => `+${place}`,
    layout: { columns: 10, rows: 1, width: 110, height: 34, strips: 12 },
  },
};

/** The server writes a fixed offset as GMT+02:00, which is no zone to a browser. */
export function wallTime(zone) {
  const [, sign, hours, minutes] = /^GMT([+-])(\d\d):(\d\d)/.exec(zone) ?? [];
  return sign
    ? iso(Date.now() + Number(`${sign}1`) * (hours * 60 + Number(minutes)) * 60_000)
    : new Date().toLocaleString('sv-SE', { timeZone: zone });
}
