#include "pixlane.h"
