"use strict";
const byId = (id) => document.getElementById(id);
const DATA = JSON.parse(byId("data").textContent);
DATA.reviews = JSON.parse(byId("examples").textContent);
{% for part in ["search", "review", "list", "filters", "sorting", "views"] %}
{% include "script/" ~ part ~ ".js" %}

{% endfor %}
