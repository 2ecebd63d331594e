// ESLint's settings against features that our oldest browsers lack. Which those are comes from MDN's compatibility data.
import { createRequire } from "node:module";
import cssLanguage from "@eslint/css";

const { api, css, javascript } = createRequire(import.meta.url)("@mdn/browser-compat-data");

const OLDEST = { safari_ios: 17, chrome_android: 114 }; // the build in package.json has the same target
const message = "Safari 17.0 or Chrome 114 lacks this.";

function isTooNew(feature) {
  const support = feature?.__compat?.support;
  const works = (since, oldest) => !since.flags && !since.prefix && parseFloat(String(since.version_added).replace("≤", "")) <= oldest;
  return Boolean(support) && Object.entries(OLDEST).some(([browser, oldest]) => ![support[browser]].flat().some((since) => works(since, oldest)));
}

// Scripts

const classes = [...Object.entries(api), ...Object.entries(javascript.builtins)];
const members = classes.flatMap(([owner, all]) =>
  Object.entries(all).map(([key, feature]) => ({
    owner,
    name: key.replace("_static", ""),
    isStatic: key.endsWith("_static"),
    tooNew: isTooNew(feature),
  })),
);
const newMembers = members.filter(({ tooNew }) => tooNew);
const oldNames = new Set(members.filter(({ tooNew }) => !tooNew).map(({ name }) => name));

// ESLint knows no types. So a method is known by its name, if it is of a class in everyday use and no older one has that name.
const EVERYDAY = /^(Array|ArrayBuffer|Uint8Array|DataView|Map|Set|String|Iterator|Blob|Response|Document|Node|Range|Selection|(HTML\w*|SVG\w*)?Element)$/;
const newMethods = newMembers.filter(({ owner, name, isStatic }) => EVERYDAY.test(owner) && !isStatic && !oldNames.has(name));
const iterator = "CallExpression[callee.property.name=/^(keys|values|entries|matchAll)$/]:not([callee.object.name=Object])";
const INSTANCES = { Document: "document", Navigator: "navigator", Window: "window", Performance: "performance" };

const scripts = {
  files: ["transformer/**/*.js"],
  languageOptions: { ecmaVersion: 2023 },
  rules: {
    "no-restricted-globals": [
      "error",
      ...[...classes, ...Object.entries(api.Window)].filter(([, feature]) => isTooNew(feature)).map(([name]) => ({ name, message })),
    ],
    "no-restricted-properties": ["error", ...new Map(newMembers.map(({ owner, name }) => [`${owner}.${name}`, { object: INSTANCES[owner] ?? owner, property: name, message }])).values()],
    "no-restricted-syntax": [
      "error",
      { selector: `CallExpression[callee.property.name=/^(${newMethods.map(({ name }) => name).join("|")})$/]`, message },
      { selector: `MemberExpression[property.name!=next] > ${iterator}.object`, message: `${message} Spread the iterator into an array first.` },
    ],
  },
};

// Styles

// A browser that lacks one of these skips it, and the page is only a little plainer.
const OPTIONAL = new Set(["scrollbar-width", "field-sizing", "cursor", "resize", "break-after", "page"]);
const functions = { ...css.types, ...css.types.color, ...css.types.image, ...css.types.gradient, ...css.types["basic-shape"] };

const oldestBrowsers = {
  create(context) {
    const check = (node, name, feature) => isTooNew(feature) && !OPTIONAL.has(name) && context.report({ node, message: `${name}: ${message}` });
    return {
      Atrule: (node) => check(node, node.name, css["at-rules"][node.name]),
      "PseudoClassSelector, PseudoElementSelector": (node) => check(node, node.name, css.selectors[node.name]),
      "Rule Rule": (node) => context.report({ node, message: `Nested rules: ${message}` }),
      Declaration(node) {
        const [property, value] = [css.properties[node.property], context.sourceCode.getText(node.value)];
        if (OPTIONAL.has(node.property) || isTooNew(property)) return void check(node, node.property, property);
        // By its text, since the value of a custom property is not parsed.
        for (const [, word, isCall] of value.matchAll(/([a-z][\w-]*)(\()?/g)) check(node, word, isCall ? functions[word] : property?.[word]);
        for (const [, unit] of value.matchAll(/\b\d+([a-z]+)\b/g)) check(node, unit, css.types.length[unit]);
        if (/\(\s*from\s/.test(value)) check(node, "relative colour", css.types.color.rgb.relative_syntax);
      },
    };
  },
};

const styles = {
  files: ["transformer/**/*.css"],
  language: "css/css",
  plugins: { css: cssLanguage, glass: { rules: { "oldest-browsers": oldestBrowsers } } },
  rules: { "glass/oldest-browsers": "error" },
};

// This one tells still older browsers that they are too old.
const headScript = { files: ["**/older_browsers.js"], languageOptions: { ecmaVersion: 5, sourceType: "script" } };

export default [scripts, styles, headScript];
