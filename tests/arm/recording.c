/* x86-64 and AArch64 lay out structs alike, so those go as they are. Only their pointers and the
 * samples, which are long doubles, need a form of their own. */
#include "arm/recording.h"

#include <stdlib.h>

/* The sum of the two is the sample. Only an i64 can need the second. */
typedef struct split_sample {
    double rounded, rest;
} split_sample;

void pxf_recording_run(pxf_recording *recording, pxf_device *device)
{
    pxf_program_instance *instance = pxf_program_instantiate(recording->program, device);
    assert_ok(pxf_program_run(instance, recording->results));
    pxf_program_release(instance);
}

void pxf_recording_free(pxf_recording *recording)
{
    for (int id = 0; id < PROGRAM_CAPACITY; id++)
        pxf_oracle_free(&recording->results[id]);
}

static void put(const void *bytes, size_t size, FILE *stream)
{
    assert_int_equal(fwrite(bytes, 1, size, stream), size);
}

static void get(void *bytes, size_t size, FILE *stream)
{
    assert_int_equal(fread(bytes, 1, size, stream), size);
}

static void put_samples(const pxf_oracle_value *value, FILE *stream)
{
    for (int64_t i = 0, size = pxf_oracle_size(value); i < size; i++) {
        long double x = value->samples[i];
        split_sample sample = {(double)x, isfinite(x) ? (double)(x - (double)x) : 0};
        put(&sample, sizeof sample, stream);
    }
}

/* The value's pointers are still the writer's. */
static void get_samples(pxf_oracle_value *value, bool present, FILE *stream)
{
    value->samples = value->low = value->high = NULL;
    if (!present)
        return;
    size_t size = (size_t)pxf_oracle_size(value);
    split_sample *parts = pxf_test_alloc(size, sizeof *parts);
    get(parts, size * sizeof *parts, stream);
    value->samples = pxf_test_alloc(size, sizeof *value->samples);
    for (size_t i = 0; i < size; i++) {
        value->samples[i] = parts[i].rounded;
        if (parts[i].rest != 0)
            value->samples[i] += parts[i].rest;
    }
    free(parts);
}

void pxf_recording_write(pxf_recording *recording, FILE *stream)
{
    put(recording->program, sizeof *recording->program, stream);
    put(recording->results, sizeof recording->results, stream);
    for (int id = 1; id <= recording->program->last; id++) {
        const pxf_program_node *node = &recording->program->nodes[id];
        char *pattern = recording->patterns[id];
        if (node->options.pattern) {
            (void)snprintf(pattern, sizeof recording->patterns[id], "%s", node->options.pattern);
            put(pattern, sizeof recording->patterns[id], stream);
        }
        if (node->is_leaf)
            put_samples(&node->value, stream);
        if (recording->results[id].samples)
            put_samples(&recording->results[id], stream);
    }
}

bool pxf_recording_read(pxf_recording *recording, FILE *stream)
{
    if (ungetc(getc(stream), stream) == EOF)
        return false;
    recording->program = pxf_program_create(0);
    get(recording->program, sizeof *recording->program, stream);
    get(recording->results, sizeof recording->results, stream);
    for (int id = 1; id <= recording->program->last; id++) {
        pxf_program_node *node = &recording->program->nodes[id];
        if (node->options.pattern) {
            get(recording->patterns[id], sizeof recording->patterns[id], stream);
            node->options.pattern = recording->patterns[id];
        }
        get_samples(&node->value, node->is_leaf, stream);
        get_samples(&recording->results[id], recording->results[id].samples, stream);
    }
    return true;
}
