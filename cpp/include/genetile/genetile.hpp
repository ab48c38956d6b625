#pragma once

// The whole library.

#include "genetile/adjust.hpp"
#include "genetile/bicluster.hpp"
#include "genetile/centralize.hpp"
#include "genetile/execution.hpp"
#include "genetile/invalid_option.hpp"
#include "genetile/log_transform.hpp"
#include "genetile/match_score.hpp"
#include "genetile/matrix.hpp"
#include "genetile/msb.hpp"
#include "genetile/msbe.hpp"
#include "genetile/path_lengths.hpp"
#include "genetile/platform.hpp"
#include "genetile/replication.hpp"
#include "genetile/restore_ties.hpp"
#include "genetile/signature.hpp"
#include "genetile/similarity.hpp"
#include "genetile/solve_factors.hpp"
#include "genetile/sparse_matrix.hpp"
#include "genetile/tile.hpp"
#include "genetile/value_range.hpp"
