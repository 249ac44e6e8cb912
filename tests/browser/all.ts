// One program, so that one browser serves every test.

import "./access";
import "./animation";
import "./browse";
import "./bytes";
import "./commands";
import "./download_all";
import "./firefox";
import "./gallery";
import "./modding";
import "./model_parts";
import "./models";
import "./navigation";
import "./pictures";
import "./recipes";
import "./single_file";
import "./start";
