from publish.models import Identity


def own_oai_prefix() -> str:
    return Identity.objects.get_or_create(pk=1)[0].prefix
