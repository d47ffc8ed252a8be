
startCases();
if (byId("changes")) startChanges();
for (const section of document.querySelectorAll("#judge, #kinds")) drawAnswers(section);
addEventListener("popstate", followAddress);
followAddress();
