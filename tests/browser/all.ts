// One program, so that one browser serves every test.

import "./browse";
import "./commands";
import "./download_all";
import "./firefox";
import "./modding";
import "./model_parts";
import "./models";
import "./pictures";
import "./single_file";
import "./start";
