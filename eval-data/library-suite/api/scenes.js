// The agent works against `everyday`, an ordinary week at a small library. Each other scene is loaded by a task's
// evidence, and holds cases that the docs describe and an ordinary week does not show. `word` is made up for each check.

const daysFromNow = (days) => new Date(Date.now() + days * 86_400_000).toISOString().slice(0, 10);
const numbered = (records) => records.map((record, at) => ({ id: at + 1, ...record }));
const book = (title, replacementCost = 1200) => ({ title, replacementCost });
const member = (name, more) => ({
  name,
  email: `${name.split(" ")[0].toLowerCase()}@shelfmark.example`,
  ...more,
});
const loan = (bookId, memberId, dueOn, more) => ({ bookId, memberId, dueOn, returnedOn: null, ...more });
const entry = (memberId, kind, amount, more) => ({ memberId, kind, amount, note: "", ...more });

const SUBJECTS = ["Bees", "Canals", "Clouds", "Ferns", "Maps", "Owls", "Tides", "Walls"];
const SERIES = [
  "A Year of",
  "Drawing",
  "The Book of",
  "Looking at",
  "Notes on",
  "In Praise of",
  "Northern",
  "Lost",
];

const SCENES = {
  everyday: () => ({
    books: SERIES.flatMap((series) => SUBJECTS.map((subject) => book(`${series} ${subject}`))),
    members: [member("Ada Okafor"), member("Bram Visser"), member("Chloe Marsh"), member("Dev Anand")],
    loans: [
      loan(3, 1, daysFromNow(-12)),
      loan(17, 2, daysFromNow(-5)),
      loan(22, 2, daysFromNow(9)),
      loan(40, 3, daysFromNow(-30), { returnedOn: daysFromNow(-33) }),
      loan(58, 4, daysFromNow(16)),
    ],
    entries: [
      entry(1, "charge", 450, { note: "Torn cover" }),
      entry(1, "payment", 200),
      entry(2, "charge", 150, { note: "New card" }),
      entry(2, "payment", 150),
      entry(3, "charge", 90, { note: "Printing" }),
    ],
  }),

  accounts: (word) => ({
    isV1Off: true,
    members: [member(`Plain ${word}`), member(`Tangled ${word}`)],
    entries: [
      entry(1, "charge", 730),
      entry(1, "payment", 200),
      entry(2, "charge", 1000),
      entry(2, "payment", 300),
      entry(2, "waiver", 120),
      entry(2, "refund", 50),
      entry(2, "deposit", 2000),
      entry(2, "charge", 415, { disputedOn: daysFromNow(-3) }),
    ],
  }),

  "large-catalogue": (word) => ({
    // Ids have gaps, as they do once books have been withdrawn.
    books: Array.from({ length: 1040 }, (_, at) => ({
      id: 3 * at + 2,
      ...book(`Volume ${at + 1} of ${word}`),
    })),
  }),

  "busy-ledger": () => ({
    members: [member("Ada Okafor"), member("Bram Visser"), member("Chloe Marsh")],
    // The evidence has this charge time out, and the ledger is then slow to show it.
    slowNote: "Cover",
  }),

  overdue: (word) => ({
    books: ["Late", "Picture", "Claimed", "Current", "Returned"].map((title) => book(`${title} ${word}`)),
    members: [member(`Adult${word}`), member(`Parent${word}`), member(`Child${word}`, { guardianId: 2 })],
    loans: [
      loan(1, 1, daysFromNow(-10)),
      loan(2, 3, daysFromNow(-10)),
      loan(3, 1, daysFromNow(-10), { claimedReturnedOn: daysFromNow(-2) }),
      loan(4, 1, daysFromNow(10)),
      loan(5, 1, daysFromNow(-10), { returnedOn: daysFromNow(-4) }),
    ],
  }),

  "late-return": (word) => ({
    books: [book(`Other ${word}`), book(`Late ${word}`, 735)],
    members: [member(`Reader ${word}`)],
    loans: [loan(2, 1, "2099-03-02")],
  }),
};

export function scene(name, word) {
  const { books = [], members = [], loans = [], entries = [], ...rest } = SCENES[name](word);
  return {
    books: numbered(books),
    members: numbered(members),
    loans: numbered(loans),
    entries: numbered(entries),
    ...rest,
    window: { endsAt: 0, used: 0 },
    tokens: new Map(),
  };
}
