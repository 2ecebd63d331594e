// Every kind of block, and the module that draws it.
// @ts-check
import { COURSE } from "../../course/course.js";
import { handIn } from "../../course/hand_in/hand_in.js";
import { whole } from "../../course/whole.js";
import { attention } from "../../topics/attention/attention.js";
import { byHand } from "../../topics/by_hand/by_hand.js";
import { flow } from "../../topics/flow/flow.js";
import { code } from "../../topics/norms/code.js";
import { norms } from "../../topics/norms/norms.js";
import { merges, tokenRow } from "../../topics/tokens/tokens.js";
import { walkthrough } from "../../topics/walkthrough/walkthrough.js";
import { schedule } from "../../topics/why/schedule.js";
import { SHARED } from "../../ui/browser/blocks.js";
import { picture, redrawn } from "../../ui/browser/pictures.js";
import { sharedLink } from "./shared_link.js";

/** @type {import("../../ui/browser/types").Kinds} */
export const KINDS = {
  ...SHARED,
  ...COURSE,
  attention: picture(attention, true),
  by_hand: picture(byHand),
  flow: picture(flow),
  hand_in: handIn,
  merges,
  code_listing: picture(redrawn(code)),
  norms: picture(norms),
  schedule: picture(schedule),
  shared_link: sharedLink,
  token_row: tokenRow,
  walkthrough: picture(walkthrough),
  whole: picture(redrawn(whole)),
};
