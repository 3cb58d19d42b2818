/* A tile: the depth, and perhaps the triangle ids, of a small square that one thread owns.
 *
 * It is divided into blocks. A block starts out *planar*: empty, or wholly covered by one
 * triangle, and held as just that triangle's plane. Its samples are written only when something
 * covers part of it, or somebody wants to read them. So nothing is ever cleared, and floors and
 * walls cost next to nothing. */
#pragma once

#include "base/memory.h"
#include "base/scalar.h"
#include "raster/view.h"

#include <float.h>

enum {
    GN_SUBPIXEL_BITS = 8,
    GN_BLOCK_WIDTH = 16,
    GN_BLOCK_HEIGHT = 8,
    GN_BLOCK_PIXELS = GN_BLOCK_WIDTH * GN_BLOCK_HEIGHT,
    GN_MAX_SAMPLES = 16,
    GN_MAX_TILE = 256,
    GN_TILE_COLUMNS = GN_MAX_TILE / GN_BLOCK_WIDTH,
    GN_TILE_ROWS = GN_MAX_TILE / GN_BLOCK_HEIGHT,
    GN_TILE_CAPACITY = GN_MAX_TILE * GN_MAX_TILE, /* size x size x samples, at most */
};

/* The block that holds a pixel; for scalars and lanes alike. */
#define GN_BLOCK_COLUMN(x) ((x) >> 4)
#define GN_BLOCK_ROW(y) ((y) >> 3)

#define GN_NOTHING (-FLT_MAX) /* the nearness of an empty sample, whose id is 0 */

/* Where a pixel is sampled, in sixteenths from its top left corner. */
typedef struct gn_pattern {
    int count;
    uint8_t x[GN_MAX_SAMPLES], y[GN_MAX_SAMPLES];
} gn_pattern;

/* For 1, 2, 4, 8 or 16 samples. */
const gn_pattern *gn_pattern_get(int count);

/* Nearness over a tile: (dx x + at_origin) + dy y, kept within the range of the vertices, since a
 * sample that the snapped triangle covers may lie just outside the true one. */
typedef struct gn_plane {
    float dx, dy, at_origin, low, high;
} gn_plane;

/* A rectangle of pixels or of blocks, with all four sides included. */
typedef struct gn_rect {
    int left, top, right, bottom;
} gn_rect;

typedef struct gn_abuffer gn_abuffer;

/* Where a frame has more triangles than ids, a tile gives the nth cluster that it draws the ids
 * from n x GN_CLUSTER_TRIANGLES on, and notes here which cluster that was. */
typedef struct gn_numbered_cluster {
    uint32_t draw, first_triangle;
} gn_numbered_cluster;

enum { GN_MOST_NUMBERED_CLUSTERS = INT32_MAX / GN_CLUSTER_TRIANGLES };

/* The draw that such an id belongs to, and its triangle's number in the mesh. */
static inline uint32_t gn_numbered_draw(const gn_numbered_cluster *numbered, uint32_t id)
{
    return numbered[id / GN_CLUSTER_TRIANGLES - 1].draw;
}

static inline uint32_t gn_numbered_triangle(const gn_numbered_cluster *numbered, uint32_t id)
{
    return numbered[id / GN_CLUSTER_TRIANGLES - 1].first_triangle + id % GN_CLUSTER_TRIANGLES;
}

/* A number for each block. The extra row is padding for vector loads. */
typedef float gn_per_block[GN_TILE_ROWS + 1][GN_TILE_COLUMNS];

enum {
    GN_TINY = 4, /* a tiny triangle is at most this many pixels wide and high */
    /* All samples of a cluster of tiny triangles, and padding for vector stores. */
    GN_MAX_HITS = GN_CLUSTER_TRIANGLES * GN_TINY * GN_TINY * GN_MAX_SAMPLES + 80,
};

/* Samples that a cluster's triangles cover, and that have yet to be tested. */
typedef struct gn_hits {
    int32_t at[GN_MAX_HITS]; /* the index into the tile's `depth` and `ids` */
    float depth[GN_MAX_HITS];
    /* From the lowest byte up: the triangle's number in the cluster, the sample's in the pattern,
     * and its x and y there. */
    int32_t tag[GN_MAX_HITS];
    int count;
} gn_hits;

typedef struct gn_tile {
    int size; /* width and height, in pixels */
    const gn_pattern *pattern;
    bool with_ids;
    gn_abuffer *abuffer; /* if not NULL, draws are blended into this; see raster/tiles/abuffer.h */

    /* One bit per block, one word per row. */
    uint32_t planar[GN_TILE_ROWS];
    uint32_t wanted[GN_TILE_ROWS]; /* while drawing: `cull_nearness` is below FLT_MAX */
    uint32_t stale[GN_TILE_ROWS];  /* drawn to since `far` and `near` were measured */

    gn_per_block far, near; /* bounds on the nearness of a block's samples; see gn_tile_measure */
    /* What is farther than this is not drawn. The caller sets it to the farthest that it cares
     * about, or to FLT_MAX for a block that it will not read, and it rises with `far`. */
    gn_per_block cull_nearness;
    /* Once `far` exceeds this, the caller knows enough, and nothing more is drawn in the block. */
    gn_per_block stop_nearness;
    int32_t owner[GN_TILE_ROWS + 1][GN_TILE_COLUMNS]; /* a planar block's triangle; 0 if empty */
    gn_plane planes[GN_TILE_ROWS][GN_TILE_COLUMNS];   /* the nearness of that triangle */

    /* Sample s of pixel (x, y) is at s * sample_stride + y * size + x. */
    int sample_stride;
    float *depth;
    int32_t *ids;

    GN_ARRAY(gn_numbered_cluster) numbered; /* the nth is at n - 1 */

    struct gn_walk_queue *queue;
    gn_hits *hits;
    bool failed;     /* ran out of memory */
    bool out_of_ids; /* had to number more than GN_MOST_NUMBERED_CLUSTERS */
} gn_tile;

gn_tile *gn_tile_create(void);
void gn_tile_destroy(gn_tile *tile);

/* Makes every block empty, and gives each the same `cull_nearness`. */
void gn_tile_begin(gn_tile *tile, int size, const gn_pattern *pattern, bool with_ids,
                   float cull_nearness);

static inline gn_rect gn_blocks_under(gn_rect pixels)
{
    return (gn_rect){GN_BLOCK_COLUMN(pixels.left), GN_BLOCK_ROW(pixels.top),
                     GN_BLOCK_COLUMN(pixels.right), GN_BLOCK_ROW(pixels.bottom)};
}

/* Has everything drawn that reaches these blocks, however far it is. */
static inline void gn_tile_want(gn_tile *tile, gn_rect blocks)
{
    for (int row = blocks.top; row <= blocks.bottom; row++)
        for (int column = blocks.left; column <= blocks.right; column++)
            tile->cull_nearness[row][column] = GN_NOTHING;
}

/* The bits of a rectangle's columns. */
static inline uint32_t gn_rect_columns(gn_rect blocks)
{
    return (2u << blocks.right) - (1u << blocks.left);
}

static inline bool gn_tile_is_planar(const gn_tile *tile, int column, int row)
{
    return tile->planar[row] >> column & 1;
}

/* Records that no sample of the block is farther than `far`, and culls accordingly. */
static inline void gn_tile_raise(gn_tile *tile, int column, int row, float far)
{
    tile->far[row][column] = far;
    const bool enough = far > tile->stop_nearness[row][column];
    tile->cull_nearness[row][column] =
        enough ? FLT_MAX : GN_MAX(far, tile->cull_nearness[row][column]);
    tile->wanted[row] &= ~((uint32_t)enough << column);
}

/* The index of a block's first sample. */
static inline int gn_block_start(const gn_tile *tile, int column, int row)
{
    return row * GN_BLOCK_HEIGHT * tile->size + column * GN_BLOCK_WIDTH;
}

#define GN_EMPTY_RECT ((gn_rect){INT32_MAX, INT32_MAX, INT32_MIN, INT32_MIN})

static inline gn_rect gn_rect_union(gn_rect a, gn_rect b)
{
    return (gn_rect){GN_MIN(a.left, b.left), GN_MIN(a.top, b.top), GN_MAX(a.right, b.right),
                     GN_MAX(a.bottom, b.bottom)};
}
