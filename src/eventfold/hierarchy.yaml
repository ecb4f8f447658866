# The role hierarchy of CLES (Gao et al. 2024, Table 12): for each category, five levels from the highest down.
# A role that its schema gives no level takes it from here, by its name or a synonym. A role in neither is level 1.
attack:
  - [attacker, victim, direct target]
  - [eyewitness, first responder]
  - [emergency service, investigator, intelligence analyst]
  - [reporter, analyst, policy maker]
  - [bystander, commentator, academic researcher]
sport:
  - [winner, mvp, loser]
  - [coach, referee, key player]
  - [participant, team doctor, tactical analyst]
  - [sponsor, spectator, media]
  - [security personnel, event organizer, volunteer]
unknown:
  - [main participant]
  - [directly affected]
  - [recorder, witness]
  - [analyst, commentator]
  - [bystander]
election:
  - [winning candidate, losing candidate, election official]
  - [voter, campaign team member, political analyst]
  - [observer, media, pollster]
  - [supporter, opponent, independent commentator]
  - [security personnel, election equipment supplier, legal advisor]
general:
  - [organizer, keynote speaker, sponsor]
  - [participant, volunteer, service provider]
  - [media, security personnel]
  - [audience member, commentator, industry analyst]
  - [remote participant, social media influencer, academic researcher]
disaster:
  - [victim, rescue team, emergency management official]
  - [medical service provider, volunteer, donor]
  - [analyst, journalist, international aid organization]
  - [policy maker]
  - [observer, commentator]
accident:
  - [victim, at-fault party]
  - [eyewitness, first responder]
  - [investigator, legal advisor]
  - [media, analyst]
  - [bystander, commentator]
award:
  - [awardee, nominee, presenter]
  - [organizer, judge, sponsor]
  - [attendee, media, industry analyst]
  - [audience, commentator, social media influencer]
  - [security personnel, technical support staff, volunteer]
other:
  - [main participant]
  - [directly affected]
  - [supporter, opponent]
  - [observer, recorder]
  - [analyst, commentator]
