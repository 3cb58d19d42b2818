/* Animation, skins and morphs, against poses worked out by hand. */
#include "base/vec.h"
#include "tests/formats/gltf_writer.h"

#define CHANNEL(node, path, interpolation)                                                         \
    "'channels':[{'sampler':0,'target':{'node':" #node ",'path':'" path "'}}],"                    \
    "'samplers':[{'input':1,'output':2,'interpolation':'" interpolation "'}]"
#define ANIMATE(node, path, interpolation)                                                         \
    ",'animations':[{" CHANNEL(node, path, interpolation) "}]"

/* Two keys, at 1 and 3 seconds. */
static document *keyed(size_t width, const void *values, size_t size)
{
    document *d = triangle();
    add_floats(d, 1, DATA(float, 1, 3));
    add_floats(d, width, values, size);
    return d;
}

static gn_box box_at(gn_scene *scene, double seconds)
{
    assert_true(gn_scene_set_time(scene, seconds, NULL));
    return object_box(scene, 1);
}

static void linear_keys_hold_and_repeat(void **state)
{
    (void)state;
    gn_scene *scene = load(keyed(3, DATA(float, 2, 0, 0, 6, 0, 0)),
                           NODE "," MESH ANIMATE(0, "translation", "LINEAR"));
    assert_near(gn_scene_get_info(scene).duration, 3, 0);
    const double expected[][2] = {{0, 2}, {1.5, 3}, {3, 6}, {4.5, 3}, {-1, 4}, {0.5, 2}};
    for (size_t i = 0; i < GN_COUNT(expected); i++)
        expect_vec3(box_at(scene, expected[i][0]).min, expected[i][1], 0, 0);
    gn_scene_destroy(scene);
}

static void steps_and_splines(void **state)
{
    (void)state;
    gn_scene *scene =
        load(keyed(3, DATA(float, 2, 2, 2, 6, 6, 6)), NODE "," MESH ANIMATE(0, "scale", "STEP"));
    expect_vec3(box_at(scene, 2.99).max, 2, 2, 0);
    expect_vec3(box_at(scene, 3).max, 6, 6, 0);
    gn_scene_destroy(scene);

    /* x = t cubed, which a cubic spline through its values and slopes must reproduce. */
    scene = load(keyed(3, DATA(float, 99, 0, 0, 1, 0, 0, 3, 0, 0, 27, 0, 0, 27, 0, 0, 99, 0, 0)),
                 NODE "," MESH ANIMATE(0, "translation", "CUBICSPLINE"));
    expect_vec3(box_at(scene, 1.5).min, 3.375, 0, 0);
    expect_vec3(box_at(scene, 2).min, 8, 0, 0);
    gn_scene_destroy(scene);
}

static void rotation_takes_the_short_arc_evenly(void **state)
{
    (void)state;
    /* 120 degrees about Z, as the far one of its two quaternions. */
    gn_scene *scene = load(keyed(4, DATA(float, 0, 0, 0, 1, 0, 0, -0.8660254f, -0.5f)),
                           NODE "," MESH ANIMATE(0, "rotation", "LINEAR"));
    box_at(scene, 1.5);
    expect_vec3(gn_transform_column(&scene->objects.items[0].transform, 0), sqrt(0.75), 0.5, 0);
    gn_scene_destroy(scene);
}

static void lights_and_cameras_ride_on_their_parents(void **state)
{
    (void)state;
    gn_scene *scene =
        load(keyed(3, DATA(float, 0, 0, 0, 0, 0, 8)),
             MESH ",'nodes':[{'mesh':0},{'children':[2]},{'translation':[1,0,0],'camera':0,"
                  "'extensions':{'KHR_lights_punctual':{'light':0}}}],"
                  "'cameras':[{'type':'perspective','perspective':{'yfov':1}}],"
                  "'extensions':{'KHR_lights_punctual':{'lights':[{'type':'point'}]}}" ANIMATE(
                      1, "translation", "LINEAR"));
    expect_vec3(box_at(scene, 2).min, 0, 0, 0);
    expect_vec3(scene->lights.items[0].position, 1, 0, 4);
    expect_vec3(scene->cameras.items[0].position, 1, 0, 4);
    gn_scene_destroy(scene);
}

#define MORPHED                                                                                    \
    "'meshes':[{'weights':[1,0],'primitives':[{'attributes':{'POSITION':0},"                       \
    "'targets':[{'POSITION':0},{'POSITION':3}]}]}]"

static void morph_weights_come_from_mesh_node_or_keys(void **state)
{
    (void)state;
    document *d = keyed(1, DATA(float, 0, 0, 4, 2));
    add_floats(d, 3, DATA(float, 0, 0, 5, 0, 0, 0, 0, 0, 0));
    gn_scene *scene = load(d, MORPHED ",'nodes':[{'mesh':0},{'mesh':0,'weights':[0,0.5]}]");
    expect_vec3(object_box(scene, 1).max, 2, 2, 0);
    expect_vec3(object_box(scene, 2).max, 1, 1, 2.5);
    assert_near(gn_scene_get_info(scene).duration, 0, 0);
    gn_scene_destroy(scene);

    scene = load(d, MORPHED "," NODE ANIMATE(0, "weights", "LINEAR"));
    expect_vec3(box_at(scene, 2).max, 3, 3, 5);
    gn_scene_destroy(scene);
}

/* The last corner hangs half on joint 1, which was bound at y = 1. */
static gn_load_desc skinned(const char *root, uint8_t joint)
{
    document *d = keyed(3, DATA(float, 0, 1, 0, 0, 1, 8));
    add_data(d, U8, 4, DATA(uint8_t, 0, 9, 9, 9, 0, 0, 0, 0, 0, joint, 0, 0), "");
    add_floats(d, 4, DATA(float, 1, 0, 0, 0, 1, 0, 0, 0, 0.5f, 0.5f, 0, 0));
    add_floats(d, 16,
               DATA(float, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, /* joint 1: */
                    1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, -1, 0, 1));
    char body[1024];
    snprintf(body, sizeof body,
             "'meshes':[{'primitives':[{'attributes':{'POSITION':0,'JOINTS_0':3,'WEIGHTS_0':4}}]}],"
             "'skins':[{'joints':[1,2],'inverseBindMatrices':5}],"
             "'nodes':[{'mesh':0,'skin':0,'translation':[50,0,0]},{%s'children':[0,2]},{}]" ANIMATE(
                 2, "translation", "LINEAR"),
             root);
    return write_glb(d, body);
}

static void skins_follow_their_joints_alone(void **state)
{
    (void)state;
    gn_scene *scene = load_desc(skinned("", 1));
    expect_vec3(object_box(scene, 1).max, 1, 1, 0);
    expect_vec3(box_at(scene, 2).max, 1, 1, 2);
    gn_scene_destroy(scene);

    scene = load_desc(skinned("'scale':[1,-2,1],", 1));
    expect_vec3(box_at(scene, 3).min, 0, -2, 0);
    expect_vec3(box_at(scene, 3).max, 1, 0, 4);
    assert_true(gn_transform_determinant(&scene->objects.items[0].transform) < 0);
    gn_scene_destroy(scene);

    scene = load(triangle(), MESH ",'skins':[{'joints':[1]}],"
                                  "'nodes':[{'mesh':0,'skin':0,'translation':[50,0,0]},{}]");
    expect_vec3(object_box(scene, 1).min, 50, 0, 0); /* no weights, so no skinning */
    gn_scene_destroy(scene);

    expect_refusal(skinned("", 2), GN_ERR_INPUT, "joint 2 is out of range");
}

static void animations_are_chosen_by_name_or_number(void **state)
{
    (void)state;
    gn_load_desc desc =
        write_glb(keyed(3, DATA(float, 2, 2, 2, 2, 2, 2)),
                  NODE "," MESH ",'animations':[{" CHANNEL(
                      0, "translation", "STEP") "},"
                                                "{'name':'Grow'," CHANNEL(0, "scale", "STEP") "}]");
    const char *const names[] = {NULL, "0", "1", "Grow"};
    for (size_t i = 0; i < GN_COUNT(names); i++) {
        desc.animation = names[i];
        gn_scene *scene = load_desc(desc);
        assert_near(object_box(scene, 1).max.x, i < 2 ? 3 : 2, 0);
        gn_scene_destroy(scene);
    }
    desc.animation = "Run";
    expect_refusal(desc, GN_ERR_INPUT, "1 \"Grow\"");
}

static void bad_keys_are_refused(void **state)
{
    (void)state;
    const char *body = NODE "," MESH ANIMATE(0, "scale", "LINEAR");
    expect_refusal(write_glb(keyed(3, DATA(float, 1, 1, 1)), body), GN_ERR_INPUT, "2 keys need 6");
    expect_refusal(write_glb(keyed(3, DATA(float, 1, 1, 1, NAN, 1, 1)), body), GN_ERR_INPUT,
                   "accessors[2]: element 1 is NaN");
}

/* Under the sanitizers, this is the check that no number in a file is trusted. */
static void any_changed_digit_loads_or_is_refused(void **state)
{
    (void)state;
    const gn_load_desc desc = skinned("", 1);
    char *bytes = (char *)desc.data;
    size_t refused = 0, loaded = 0;
    for (size_t i = 0; i < desc.size; i++) {
        const char was = bytes[i];
        for (const char *digit = "01259"; *digit && was >= '0' && was <= '9'; digit++) {
            bytes[i] = *digit;
            gn_error err = {0};
            gn_scene *scene = gn_scene_load(&desc, &err);
            assert_true(scene ? gn_scene_set_time(scene, 2, &err) : err.message[0] != '\0');
            ++*(scene ? &loaded : &refused);
            gn_scene_destroy(scene);
        }
        bytes[i] = was;
    }
    assert_true(loaded > 50 && refused > 50);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(linear_keys_hold_and_repeat),
        cmocka_unit_test(steps_and_splines),
        cmocka_unit_test(rotation_takes_the_short_arc_evenly),
        cmocka_unit_test(lights_and_cameras_ride_on_their_parents),
        cmocka_unit_test(morph_weights_come_from_mesh_node_or_keys),
        cmocka_unit_test(skins_follow_their_joints_alone),
        cmocka_unit_test(animations_are_chosen_by_name_or_number),
        cmocka_unit_test(bad_keys_are_refused),
        cmocka_unit_test(any_changed_digit_loads_or_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
