// Compares two JSON Schemas for what would break a client of the older one.

/**
 * @typedef {Record<string, any>} Json
 * @typedef {{ root: Json, schema: Json }} Side A schema, and the document that its `$ref`s are in.
 */

/** @param {Json} root @param {Json} node @returns {Json} */
export function resolve(root, node) {
  const steps = /** @type {string[] | undefined} */ (node.$ref?.split("/").slice(1));
  return steps ? resolve(root, steps.reduce((parent, step) => parent[step], root)) : node;
}

/**
 * The shapes that a value may have, each with one type and no reference or combination.
 * @param {Json} root @param {Json} node @returns {Json[]}
 */
function shapes(root, node) {
  const schema = resolve(root, node);
  /** @param {Json[]} parts */
  const all = (parts) => parts.flatMap((part) => shapes(root, part));
  if (schema.oneOf ?? schema.anyOf) return all(schema.oneOf ?? schema.anyOf);
  if (!schema.allOf) return [schema.type].flat().map((type) => ({ ...schema, type }));
  const parts = all(schema.allOf);
  const properties = Object.assign({}, ...parts.map((part) => part.properties));
  return [{ type: parts[0].type, properties, required: parts.flatMap((part) => part.required ?? []) }];
}

/**
 * What a client sends must still be taken, and what it gets must still be what it was promised.
 * New fields, and new values in what it gets, break nobody.
 * @param {"sends" | "gets"} use @param {Side} old @param {Side} now @param {string} where
 * @returns {string[]}
 */
export function schemaBreaks(use, old, now, where) {
  /** @param {Json} before @param {Json} after @param {string} at @param {Json[]} above @returns {string[]} */
  function compare(before, after, at, above) {
    if (above.includes(before)) return [];
    const [were, are] = [shapes(old.root, before), shapes(now.root, after)];
    const [given, taken] = use === "sends" ? [were, are] : [are, were];
    return given.flatMap((shape) => {
      const alike = taken.filter(({ type }) => !type || type === shape.type || (type === "number" && shape.type === "integer"));
      const ways = alike.map((other) => {
        const [was, is] = use === "sends" ? [shape, other] : [other, shape];
        return [...ownBreaks(use, was, is, at), ...parts(was, is, at, [...above, before])];
      });
      // A value need fit only one shape of a union.
      const [nearest] = ways.sort((one, other) => one.length - other.length);
      return nearest ?? [`${at} ${use === "sends" ? "no longer takes" : "may now be"} ${shape.type ?? "anything"}`];
    });
  }

  /** @param {Json} was @param {Json} is @param {string} at @param {Json[]} above */
  function parts(was, is, at, above) {
    const fields = Object.entries(was.properties ?? {}).flatMap(([name, field]) =>
      is.properties?.[name] ? compare(field, is.properties[name], `${at}.${name}`, above) : [`${at}.${name} is gone`],
    );
    const members = ["items", "additionalProperties"]
      .filter((part) => typeof was[part] === "object" && typeof is[part] === "object")
      .flatMap((part) => compare(was[part], is[part], `${at}[]`, above));
    return [...fields, ...members];
  }

  return compare(old.schema, now.schema, where, []);
}

/** @param {string[] | undefined} these @param {string[] | undefined} those */
export const without = (these = [], those = []) => these.filter((one) => !those.includes(one));

/** @param {"sends" | "gets"} use @param {Json} was @param {Json} is @param {string} at */
function ownBreaks(use, was, is, at) {
  if (use === "gets") return without(was.required, is.required).map((name) => `${at}.${name} may now be missing`);
  const tighter = [
    ...["maximum", "maxLength", "maxItems"].filter((bound) => is[bound] < (was[bound] ?? Infinity)),
    ...["minimum", "minLength", "minItems"].filter((bound) => is[bound] > (was[bound] ?? -Infinity)),
  ];
  return [
    ...without(is.required, was.required).map((name) => `${at}.${name} is now required`),
    ...(is.enum ? without(was.enum ?? ["any value"], is.enum) : []).map((value) => `${at} no longer takes ${value}`),
    ...tighter.map((bound) => `${at} has a tighter ${bound}`),
  ];
}
