// The one entry point. Each script listens on the document, so a new drawing needs no set-up.

import "./adding.js";
import "./copy.js";
import "./drag.js";
import "./forms.js";
import "./imports.js";
import "./keys.js";
import "./live.js";
import "./palette.js";
import "./passkeys.js";
import "./paste.js";
import "./presence.js";
import "./push.js";
import "./untick.js";

document.dispatchEvent(new Event("board:drawn"));
