// One program, so that one browser serves every test.

import "./browse";
import "./models";
import "./pictures";
