"""How does a test do a job with no mouse?"""

_MOST_STOPS = 120


def tab_to(control):
    """Press Tab until the control has the focus, and check that it can then be seen."""
    element = control.element_handle()
    for _ in range(_MOST_STOPS):
        if element.evaluate("(it) => it === document.activeElement"):
            box, width = element.bounding_box(), control.page.viewport_size["width"]
            assert box["x"] < width and box["x"] + box["width"] > 0, "it is off the screen"
            return
        control.page.keyboard.press("Tab")
    raise AssertionError(f"Tab does not reach {control}")


def press(control, key="Enter"):
    tab_to(control)
    control.page.keyboard.press(key)


def type_into(field, text):
    press(field, "Control+a")
    field.page.keyboard.insert_text(text)
