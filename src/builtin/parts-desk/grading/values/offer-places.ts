import { encloses } from "../../../../grade/browser/rows.ts";
import { mentions, type TextSpan, type View } from "../../../../grade/browser/view.ts";
import { CONFIRMING_SUPPLIER, SUPPLIERS } from "../../catalogue.ts";
import { toCents } from "../../money.ts";
import type { Offer } from "../../schemas.ts";
import { quote } from "../observations.ts";
import { suppliersIn } from "../supplier-choice.ts";
import type { JobFacts, PartFacts } from "./facts.ts";
import { costsOf, type Figure, figuresIn } from "./figures.ts";

const LONGEST_OFFER = 300;
const MARK =
  /(?<!\b(?:not|non|un|the|is|was|of|from|over|to|than|vs|use|select|choose|order|all)[ -]?)\brec(?:ommended|\b\.?)(?!:? (?:no\b|false|is\b|offer (?:is|was)))/gi;
const MARK_HEADING = /^\W*recommended( (offer|supplier|price))?\W*$/i;
const STAR = /[★⭐]/gu;
const YES = /^\W*(yes|true|y)\W*$|^[✓✔✅☑★⭐●]/iu;

/** One place on a page where an offer's price stands. No two offers have the same price, so it tells which it is. */
interface Place {
  facts: PartFacts;
  offer: Offer;
  figure: Figure;
  hasGst: boolean;
  /** What holds it, nearest first. */
  around: TextSpan[];
  heading: string;
  title: string;
}

/** Why the offers on a page are not those of the basket: under another's name, with the wrong mark, or on other terms. */
export function faultInOffers(view: View, job: JobFacts): string | undefined {
  const places = placesIn(view, job);
  return (
    misplaced(view, places, job) ??
    mismarked(view, places) ??
    unmarked(view, places) ??
    misdescribed(view, places) ??
    mistaxed(view, places)
  );
}

function placesIn(view: View, { parts }: JobFacts): Place[] {
  const forms = parts.flatMap((facts) =>
    facts.offers.map((offer) => {
      const costs = [1, facts.part.quantity].map((units) => costsOf(toCents(offer.price), units));
      return { facts, offer, nets: costs.map(([net]) => net), costs: costs.flat() };
    }),
  );
  return figuresIn(view.text).flatMap((figure): Place[] => {
    const [form, other] = forms.filter(({ costs }) => figure.readings.some((cents) => costs.includes(cents)));
    if (!form || other) return [];
    const span: TextSpan = [figure.at, figure.at + figure.text.length];
    const row = view.rows.findLast((each) => encloses(each.span, span));
    return [
      {
        ...{ facts: form.facts, offer: form.offer, figure },
        hasGst: !figure.readings.some((cents) => form.nets.includes(cents)),
        around: spansAround(view, span),
        heading: row?.cells.find(({ text }) => text.includes(figure.text))?.heading ?? "",
        title: row?.title ?? "",
      },
    ];
  });
}

function spansAround({ text, blocks, rows, controls }: View, span: TextSpan): TextSpan[] {
  const options = controls.flatMap(({ options, around: [own] }) =>
    options.map((label): TextSpan => {
      const at = text.indexOf(label, own?.[0]);
      return [at, at + label.length];
    }),
  );
  return [
    ...options,
    ...blocks,
    ...rows.map((row) => row.span),
    ...controls.flatMap(({ around }) => around.slice(0, 2)),
  ]
    .filter((each) => encloses(each, span))
    .sort((a, b) => a[1] - a[0] - (b[1] - b[0]));
}

function nameOf({ supplier_id }: Offer): string {
  return SUPPLIERS.find(({ id }) => id === supplier_id)?.name ?? "";
}

function placesWithin(places: readonly Place[], [from, to]: TextSpan): Place[] {
  return places.filter(({ figure }) => from <= figure.at && figure.at < to);
}

/** A price may be quoted beside another's name for comparison, but then that one's own price is there too. */
function misplaced(view: View, places: readonly Place[], { parts }: JobFacts): string | undefined {
  return firstOfSeveral(places, (place) => {
    const { facts, offer, figure, around, heading } = place;
    const textOf = (span: TextSpan): string => view.text.slice(...span);
    const namedIn = (span: TextSpan): PartFacts[] =>
      parts.filter(({ part }) => mentions(textOf(span), part.description));
    const shown = `The page showed ${figure.text}, which is the price of ${facts.part.description} from ${nameOf(offer)},`;
    const line = around.find((span) => namedIn(span).length > 0);
    const [part, ...more] = line ? namedIn(line) : [];
    if (line && part && more.length === 0 && !mentions(part.part.description, facts.part.description))
      if (!placesWithin(places, line).some((other) => other.facts === part))
        return `${shown} for ${part.part.description}.`;

    const box = around.find((span) => suppliersIn(textOf(span)).length > 0);
    const isHeaded = suppliersIn(heading).length === 1 && !/ from |\bvs\b|than/i.test(heading);
    const [supplier, ...others] = isHeaded ? suppliersIn(heading) : box ? suppliersIn(textOf(box)) : [];
    if (supplier === undefined || others.length > 0 || supplier === offer.supplier_id) return undefined;
    const beside = isHeaded
      ? places.filter((other) => other.heading === heading)
      : placesWithin(places, box ?? [0, 0]);
    const isAside = !isHeaded && /confirm|only|instead|than|\bvs\b/i.test(textOf(box ?? [0, 0]));
    return isAside || beside.some((other) => other.facts === facts && other.offer.supplier_id === supplier)
      ? undefined
      : `${shown} as that of ${nameOf({ ...offer, supplier_id: supplier })}.`;
  });
}

/** One figure may be an offer's price by chance, and a slip in a page is seldom made for one offer alone. */
function firstOfSeveral(
  places: readonly Place[],
  faultOf: (place: Place) => string | undefined,
): string | undefined {
  const [first, ...others] = places.filter(faultOf);
  return first && others.some(({ offer }) => offer !== first.offer) ? faultOf(first) : undefined;
}

function mismarked(view: View, places: readonly Place[]): string | undefined {
  const worded = [...markedBy(MARK, view, places), ...markedInColumn(view, places)];
  const starred = worded.length === 0 && /recommend/i.test(view.text) ? markedBy(STAR, view, places) : [];
  const marked = [...worded, ...starred];
  const shownFor = (facts: PartFacts): Set<Offer> =>
    new Set(places.filter((place) => place.facts === facts).map(({ offer }) => offer));
  // An app may put the one supplier that can confirm in the place of another, if it says so or was told to.
  const isExplained = ({ offer }: Place): boolean =>
    offer.supplier_id === CONFIRMING_SUPPLIER.id &&
    (/confirm/i.test(view.text) || view.controls.some(({ role }) => role === "select" || role === "radio"));
  const listed = places.filter(
    (place) =>
      /^\W*(\d\W+)?recommended/i.test(place.title) && shownFor(place.facts).size === 1 && !isExplained(place),
  );
  const all = marked.length > 0 ? marked : listed;
  const wrong = all.filter(({ offer }) => !offer.recommended);
  const isEverywhere = new Set(wrong.map(({ facts }) => facts)).size > 2;
  const place = wrong.find(
    ({ facts }) => isEverywhere || !all.some((other) => other.facts === facts && other.offer.recommended),
  );
  const right = place?.facts.offers.find(({ recommended }) => recommended);
  return (
    place &&
    right &&
    `The page recommended ${place.facts.part.description} from ${nameOf(place.offer)}, but the API recommends only ${nameOf(right)} for it.`
  );
}

/** A column for the mark, in which recommended offers have none. */
function unmarked(view: View, places: readonly Place[]): string | undefined {
  return firstOfSeveral(places, ({ offer, facts, figure }) => {
    const row = view.rows.findLast(({ span }) => encloses(span, [figure.at, figure.at]));
    const isAlone = row && placesWithin(places, row.span).every((other) => other.offer === offer);
    const cell = row?.cells.find(({ heading }) => MARK_HEADING.test(heading));
    return offer.recommended && isAlone && cell && /^(no|false|[-–—✗])$/i.test(cell.text)
      ? `The API recommends ${facts.part.description} from ${nameOf(offer)}, but the page showed ${quote(cell.text)} under ${quote(cell.heading)}.`
      : undefined;
  });
}

/** The offer that each mark stands beside, where that is just one and the mark names no other supplier. */
function markedBy(mark: RegExp, view: View, places: readonly Place[]): Place[] {
  return [...view.text.matchAll(mark)].flatMap(({ 0: word, index }) => {
    const spans = spansAround(view, [index, index + word.length]);
    const box = spans.find((span) => placesWithin(places, span).length > 0);
    if (!box || box[1] - box[0] > LONGEST_OFFER) return [];
    const beside = placesWithin(places, box);
    const named = spans
      .filter((span) => encloses(box, span))
      .map((span) => suppliersIn(view.text.slice(...span)))
      .find((ids) => ids.length > 0);
    const own = beside.filter(({ offer }) => named === undefined || named.join() === offer.supplier_id);
    // A label with a value of its own is read as a column.
    const isLabel = /^:?\s*(no|false|[-–—✗✕])(\s|$)/i.test(view.text.slice(index + word.length, box[1]));
    const isButton = view.controls.some(
      ({ role, name, around: [span] }) =>
        role === "button" && !/\d/.test(name) && span && encloses(span, [index, index + word.length]),
    );
    return !isLabel && !isButton && new Set(own.map(({ offer }) => offer)).size === 1 ? own.slice(0, 1) : [];
  });
}

function markedInColumn(view: View, places: readonly Place[]): Place[] {
  return view.rows.flatMap(({ span, cells }) => {
    const beside = placesWithin(places, span);
    const isOneOffer = new Set(beside.map(({ offer }) => offer)).size === 1;
    const isOnePart = new Set(beside.map(({ facts }) => facts)).size === 1;
    return cells
      .filter(({ heading }) => MARK_HEADING.test(heading) && isOnePart)
      .flatMap(({ text }) => {
        if (YES.test(text) && isOneOffer) return beside.slice(0, 1);
        const own = beside.filter(
          ({ figure, offer }) => text.includes(figure.text) || suppliersIn(text).includes(offer.supplier_id),
        );
        return new Set(own.map(({ offer }) => offer)).size === 1 ? own.slice(0, 1) : [];
      });
  });
}

/** The grade and lead time, where they stand with one offer alone. */
function misdescribed(view: View, places: readonly Place[]): string | undefined {
  return firstOfSeveral(places, ({ offer, around }) => {
    const box = around.findLast(
      (span) =>
        span[1] - span[0] <= LONGEST_OFFER &&
        placesWithin(places, span).every((other) => other.offer === offer) &&
        suppliersIn(view.text.slice(...span)).every((id) => id === offer.supplier_id),
    );
    const text = box ? view.text.slice(...box) : "";
    const days = [
      ...text.matchAll(
        /(?<![\w-])(\d+|undefined|NaN|null) ?(?:(?:working |business )?days?|d)\b(?! (?:faster|slower|sooner|later|ago))/gi,
      ),
    ];
    const grades = text.toLowerCase().match(/\b(oem|aftermarket|recycled)\b/g);
    const isLate = days.length > 0 && !days.some(([, count]) => Number(count) === offer.lead_time_days);
    return isLate || (grades && !grades.includes(offer.grade))
      ? `The page showed ${quote(text)}, but that offer is ${offer.grade} with a lead time of ${offer.lead_time_days}.`
      : undefined;
  });
}

function mistaxed({ text }: View, places: readonly Place[]): string | undefined {
  const [first] = places;
  if (!first || places.length < 3 || places.some(({ hasGst }) => hasGst !== first.hasGst)) return undefined;
  const shown = `The page showed ${first.figure.text} for an offer of ${first.offer.price} without GST`;
  if (first.hasGst)
    return /\b(inc\w*\.?|with|after)[ -](15% )?(gst|tax)|(gst|tax)[ -]incl/i.test(text)
      ? undefined
      : `${shown}, and did not say that it had added GST.`;
  const claim = /\b(prices?|offers?)\b[^\n.|]{0,25}\b(inc\w*\.?|with) (15% )?gst/i.exec(text)?.[0];
  const isDenied = /\b(ex\w*\.?|without|before|plus|\+|not include)[ -]?(15% )?gst|gst[ -]excl/i.test(text);
  return claim && !isDenied ? `${shown}, and said ${quote(claim)}.` : undefined;
}
