from specs.pages import page


@page("review/", "review")
def review(request):
    pass
