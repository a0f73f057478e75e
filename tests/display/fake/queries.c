/* What the card says of itself. It has two CRTCs, each with a cursor, a primary and an overlay. */
#include <errno.h>
#include <string.h>

#include "card.h"
#include "io/device/kms_abi.h"

static const PxKmsMode modes[] = {{.width = 64, .height = 32},
                                  {.width = 48, .height = 24, .type = PX_KMS_PREFERRED_MODE},
                                  {.width = 40, .height = 20}};

/* As the kernel does: a list is copied only if it fits, and its length is always given. */
static void give(uint64_t to, uint32_t *room, const void *items, uint32_t count, size_t size) {
    if (count > 0 && *room >= count)
        memcpy((void *)(uintptr_t)to, items, count * size); // NOLINT(performance-no-int-to-ptr)
    *room = count;
}

static void give_ids(uint64_t to, uint32_t *room, uint32_t first, uint32_t count) {
    uint32_t ids[16];
    for (uint32_t i = 0; i < count; i++)
        ids[i] = first + i;
    give(to, room, ids, count, sizeof *ids);
}

bool card_is_on(uint32_t connector) {
    return card_is_connected(connector) &&
           card_word("connectors", "o")[connector - CONNECTOR] == 'o';
}

static void describe_connector(PxKmsConnector *connector) {
    const bool connected = card_is_connected(connector->id);
    const uint32_t encoder = connector->id - CONNECTOR + ENCODER;
    connector->connection = connected ? 1 : PX_KMS_DISCONNECTED;
    connector->encoder = card_is_on(connector->id) ? encoder : 0;
    give_ids(connector->encoders, &connector->encoder_count, encoder, 1);
    give(connector->modes, &connector->mode_count, modes, connected ? 3 : 0, sizeof *modes);
}

/* The first CRTC's planes have the odd numbers, and take everything. */
static void describe_plane(PxKmsPlane *plane) {
    const char *list = plane->id == PRIMARY   ? card_word("primary", "XR24")
                       : plane->id == OVERLAY ? card_word("overlay", "")
                                              : "XR24,YUYV,NV12";
    uint32_t fourccs[32], count = 0;
    for (; 5 * (size_t)count < strlen(list); count++)
        memcpy(&fourccs[count], list + 5 * (size_t)count, 4);
    plane->possible_crtcs = plane->id % 2 ? 1 : 2;
    give(plane->formats, &plane->format_count, fourccs, count, sizeof *fourccs);
}

static void list_properties(PxKmsProperties *list) {
    const uint64_t colour = card_number("colour", 0);
    const uint64_t type = list->object >= OVERLAY - 1   ? PX_KMS_OVERLAY
                          : list->object >= PRIMARY - 1 ? PX_KMS_PRIMARY
                                                        : 2;
    give(list->values, &(uint32_t){list->count}, (uint64_t[]){type, colour, colour}, 3, 8);
    give_ids(list->ids, &list->count, TYPE, 3);
}

int card_query(uint32_t request, void *argument) {
    static bool all_planes;
    static const char *const names[] = {"type", "COLOR_ENCODING", "COLOR_RANGE"};
    PxKmsResources *resources = argument;
    PxKmsEncoder *encoder = argument;
    PxKmsCrtc *crtc = argument;
    PxKmsPlaneList *planes = argument;
    PxKmsProperty *property = argument;
    switch (request) {
    case PX_KMS_AUTHORISE:
        return strcmp(card_word("kind", ""), "held") == 0 ? EACCES : EINVAL;
    case PX_KMS_SET_CAPABILITY:
        all_planes = memcmp(argument, (uint64_t[]){PX_KMS_ALL_PLANES, 1}, 16) == 0;
        return 0;
    case PX_KMS_GET_RESOURCES:
        give_ids(resources->crtcs, &resources->crtc_count, CRTC, 2);
        give_ids(resources->connectors, &resources->connector_count, CONNECTOR,
                 (uint32_t)strlen(card_word("connectors", "o")));
        return 0;
    case PX_KMS_GET_CONNECTOR:
        describe_connector(argument);
        return 0;
    case PX_KMS_GET_ENCODER:
        encoder->possible_crtcs = 2;
        encoder->crtc = card_is_on(encoder->id - ENCODER + CONNECTOR) ? CRTC + 1 : 0;
        return 0;
    case PX_KMS_GET_CRTC:
        if (crtc->id == CRTC + 1 && strchr(card_word("connectors", "o"), 'o'))
            *crtc = (PxKmsCrtc){0, 0, crtc->id, CONSOLE, .y = 7, .has_mode = 1, .mode = modes[2]};
        return 0;
    case PX_KMS_LIST_PLANES:
        if (!all_planes || strcmp(card_word("primary", ""), "hidden") == 0)
            planes->count = 0;
        else
            give_ids(planes->planes, &planes->count, CURSOR - 1, card_word("overlay", 0) ? 6 : 5);
        return 0;
    case PX_KMS_GET_PLANE:
        describe_plane(argument);
        return 0;
    case PX_KMS_GET_PROPERTIES:
        list_properties(argument);
        return 0;
    case PX_KMS_GET_PROPERTY:
        memcpy(property->name, names[property->id - TYPE], strlen(names[property->id - TYPE]) + 1);
        return 0;
    default:
        return ENOTTY;
    }
}
