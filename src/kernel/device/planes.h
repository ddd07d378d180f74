/* Which plane a thread works on. A plane is one looped channel of one image, or else the image.
 *
 * Each plane is shared among `parts` blocks. Mostly a block has just that plane. But where looped
 * channels lie side by side in memory, a block takes a `span` of them, and neighbouring threads
 * take neighbouring channels, so that their accesses coalesce. A thread keeps its channel
 * throughout. */

typedef struct {
    u32 image, channel;
    u32 images, channels;
    u32 part, parts;
    u32 thread, threads; /* among those of the block that have this plane */
    bool idle;           /* it is left over, and has no samples */
} Place;

/* For a block that has a whole plane. */
INLINE Place place_in_plane(u32 plane, u32 planes, u32 channels, u32 part, u32 parts)
{
    Place place = {plane / channels,
                   plane % channels,
                   planes / channels,
                   channels,
                   part,
                   parts,
                   THREAD,
                   THREADS,
                   false};
    return place;
}

INLINE Place place_in_batch(u32 images, u32 parts)
{
    const u32 image = images > 1 ? BLOCK / parts : 0;
    return place_in_plane(image, images, 1, BLOCK - image * parts, parts);
}

/* Blocks take the channels in turn, so those that want the same pixels run at about one time. */
INLINE Place place_in_channels(u32 planes, u32 channels, u32 span, u32 parts)
{
    const u32 spans = (channels + span - 1) / span, rest = BLOCK / spans;
    const u32 channel = BLOCK % spans * span + THREAD % span;
    Place place = {rest / parts,
                   min(channel, channels - 1),
                   planes / channels,
                   channels,
                   rest % parts,
                   parts,
                   THREAD / span,
                   THREADS / span,
                   false};
    place.idle = channel >= channels || place.thread >= place.threads;
    return place;
}

/* The blocks that share a result. Their partial results are side by side. */
typedef struct {
    i64 first, own; /* partial results */
    u32 blocks;
    u32 ticket;
    bool is_first_plane;
} Pool;

INLINE Pool pool_of(const Place *place, bool pools_channels, bool pools_images)
{
    const u32 images = place->images, channels = place->channels, planes = images * channels;
    const u32 plane = place->image * channels + place->channel;
    const u32 members = (pools_images ? images : 1) * (pools_channels ? channels : 1);
    const u32 member = pools_images     ? (pools_channels ? plane : place->image)
                       : pools_channels ? place->channel
                                        : 0;
    const u32 result = pools_images     ? (pools_channels ? 0 : place->channel)
                       : pools_channels ? place->image
                                        : plane;
    /* Each way of pooling has tickets of its own. */
    const u32 first_ticket = pools_images     ? planes + (pools_channels ? 0 : 1 + images)
                             : pools_channels ? planes + 1
                                              : 0;
    const i64 first = (i64)result * members * place->parts;
    Pool pool = {first, first + member * place->parts + place->part, members * place->parts,
                 first_ticket + result, member == 0};
    return pool;
}
